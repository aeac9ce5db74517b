//! `class` and `merge`.

use std::path::{Path, PathBuf};

use super::distribute::Selection;
use super::{Conclusion, Context, SandboxArgs};
use crate::class::{self, Batch, Columns, Finished, Grading, Output, Roster, Run, Shard};
use crate::error::{Error, Result};
use crate::format::text::{counted, indented, one_line};

#[derive(clap::Args)]
pub struct ClassArgs {
    /// A folder of clones or of zips, or the bulk download of Canvas or Moodle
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
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl ClassArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let exercises = self.selection.of(&course)?;
        let roster = self.roster.map(|path| Roster::read(&path, &self.columns)).transpose()?;
        let grader = context.grader(&course, self.sandbox.confinement()?)?;
        let batch = Batch::find(&self.submissions, &self.out)?;

        let run = Run::new(grader.provenance(exercises.iter()), &exercises, roster, self.shard)?;
        let output = Output::open(&self.out, run)?;
        let grading = Grading::begin(&batch, &exercises, output, &context.cancel)?;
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

/// Says what needs the teacher. It fails if a fault left anyone ungraded.
fn conclude(context: &Context, finished: &Finished, out: &Path) -> Result<Conclusion> {
    let Finished { summary, kept } = finished;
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
    for row in summary.rows.iter().filter(|row| !row.attention.is_empty()) {
        lines.push(format!("attention: {}: {}", row.student.name, row.attention.join(" ")));
    }
    for line in lines {
        context.print(&indented(&one_line(&line), 0))?;
    }

    let all = counted(summary.rows.len(), "student");
    let graded = summary.rows.iter().filter_map(|row| row.score()).count();
    let success = context.wrote(&format!("the results of {all}, {graded} with a score,"), out)?;
    let faults: Vec<_> = summary.rows.iter().filter_map(|row| row.fault()).collect();
    let Some(first) = faults.first() else { return Ok(success) };
    let count = faults.len();
    Err(Error::file(
        out,
        format!("{count} of {all} could not be graded. The first cause:\n{first}"),
    ))
}
