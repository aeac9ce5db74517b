//! `class`, `merge` and `term`.

use std::path::{Path, PathBuf};

use crate::class::{
    self, Adjustments, Batch, Columns, Finished, Grading, Kept, KnownCode, Output, Roster, Run,
    Shard, Term,
};
use crate::commands::selection::Selection;
use crate::commands::{Conclusion, Context, SandboxArgs};
use crate::error::{Error, Result};
use crate::files;
use crate::format::text::{counted, indented, one_line};
use crate::submission::Catalogue;

#[derive(clap::Args)]
pub struct ClassArgs {
    /// What `collect` wrote, a folder of clones or archives, or the bulk download of Canvas or Moodle
    submissions: PathBuf,
    /// Where the results go. A later run adds to them
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// Grade only the Kth of N parts of the class, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,
    /// The sheet that Canvas or Moodle exported, or a plain list of students, as CSV
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    /// Your sheet of marks given by hand, extensions and partners, as CSV
    #[arg(long, value_name = "FILE")]
    adjustments: Option<PathBuf>,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl ClassArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let (assignment, exercises) = self.selection.of(&course)?;
        let roster = self.roster.map(|path| Roster::read(&path, &self.columns)).transpose()?;
        let grader = context.grader(&course, self.sandbox.for_submissions()?)?;
        let batch = Batch::find(&self.submissions, &self.out)?;

        let known = KnownCode::of(&exercises)?;
        let run = Run::new(grader.provenance(exercises.iter()), &exercises, &known, self.shard);
        let mut output = Output::open(&self.out, Run { roster, assignment, ..run })?;
        let assignment = output.run.assignment.as_ref();
        if let Some(name) =
            batch.collected_for().filter(|name| assignment.is_none_or(|own| own.name != *name))
        {
            return Err(Error::file(
                self.submissions,
                format!("this was collected for `--assignment {name}`"),
            ));
        }
        // The last sheet is read again, so that a regrade never misses an edit of it.
        let sheet = match (self.adjustments, &output.run.adjustments) {
            (None, Some(last)) if files::is_file(&last.path)? => Some(last.path.clone()),
            (given, _) => given,
        };
        if let Some(path) = sheet {
            output.run.adjustments =
                Some(Adjustments::read(&path, &course, &exercises, assignment)?);
        }
        let catalogue = Catalogue::new(&course, &exercises);
        let grading = Grading::begin(&batch, &catalogue, &known, output, &context.cancel)?;
        let finished = context
            .progress
            .during("Grading", grading.students_waiting(), |step| grading.finish(&grader, step))?;
        conclude(context, &finished, &self.out)
    }
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The `--out` folder of every shard
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl MergeArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        conclude(context, &class::merge(&self.shards, &self.out)?, &self.out)
    }
}

#[derive(clap::Args)]
pub struct TermArgs {
    /// The `--out` folder of each assignment
    #[arg(value_name = "RESULTS", required = true)]
    results: Vec<PathBuf>,
    /// The CSV to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A list with each student's names, logins and emails, where the results share none
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
}

impl TermArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let roster = self.roster.map(|path| Roster::read_names(&path)).transpose()?;
        let term = Term::gather(&self.results, roster.as_ref())?;
        let kept = term.write(&self.out)?;
        let kept = kept.map(|to| {
            format!("kept: the earlier `{}` is now `{}`", self.out.display(), to.display())
        });
        say(
            context,
            kept.into_iter().chain(term.attention.iter().map(|line| format!("attention: {line}."))),
        )?;
        context.wrote(&format!("the totals of {}", counted(term.students(), "student")), &self.out)
    }
}

pub(super) fn list_kept(kept: &Kept) -> Vec<String> {
    let mut lines = Vec::new();
    for (from, to) in &kept.moved {
        lines.push(format!("kept: the earlier `{from}` is now `{to}`"));
    }
    for path in &kept.edited {
        lines.push(format!("kept: `{path}` has been edited, and stays as it is"));
    }
    for path in &kept.foreign {
        lines.push(format!("kept: `{path}` is not the grader's, and stays as it is"));
    }
    lines
}

/// Prints lines that have students' text in them.
pub(super) fn say(context: &Context, lines: impl IntoIterator<Item = String>) -> Result<()> {
    lines.into_iter().try_for_each(|line| context.print(&indented(&one_line(&line), 0)))
}

/// Says what needs the teacher. It fails if a fault left anyone ungraded.
fn conclude(context: &Context, finished: &Finished, out: &Path) -> Result<Conclusion> {
    let Finished { summary, changes, copies, kept } = finished;
    let mut lines = list_kept(kept);
    for change in changes {
        lines.push(format!(
            "changed: {}: {} ({})",
            change.student,
            change.step(),
            change.causes.join("; ")
        ));
    }
    for row in summary.students().filter(|row| !row.attention.is_empty()) {
        lines.push(format!("attention: {}: {}", row.student.name, row.attention.join(" ")));
    }
    lines.extend(summary.notices.iter().map(|notice| format!("note: {notice}")));
    if *copies > 0 {
        lines.push(format!("copies: {} to look at, in index.html", counted(*copies, "pair")));
    }
    say(context, lines)?;

    let all = counted(summary.students().count(), "student");
    let graded = summary.students().filter_map(|row| row.score()).count();
    let success = context.wrote(&format!("the results of {all}, {graded} with a score,"), out)?;
    let faults: Vec<_> = summary.students().filter_map(|row| row.fault()).collect();
    let Some(first) = faults.first() else { return Ok(success) };
    let count = faults.len();
    Err(Error::file(
        out,
        format!("{count} of {all} could not be graded. The first cause:\n{first}"),
    ))
}
