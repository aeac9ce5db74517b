//! `collect`: fetch the students' repositories.

use std::path::PathBuf;

use super::class::{list_kept, say};
use crate::assignment::written;
use crate::class::collect::{Collected, Collecting};
use crate::class::{Adjustments, Roster};
use crate::commands::selection::Selection;
use crate::commands::{Conclusion, Context};
use crate::error::Result;
use crate::format::text::counted;
use crate::submission::{Catalogue, not_used};

#[derive(clap::Args)]
pub struct Args {
    /// A file with `NAME URL` on each line. READ_TOKEN, if it is set, is the password
    repositories: PathBuf,
    /// The folder for `class` to grade. A later run fetches into it again
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    selection: Selection,
    /// The sheet with the extensions
    #[arg(long, value_name = "FILE")]
    adjustments: Option<PathBuf>,
    /// Needed only if that sheet names students otherwise than the list does
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let (assignment, exercises) = self.selection.of(&course)?;
        let (assignment, catalogue) = (assignment.as_ref(), Catalogue::new(&course, &exercises));
        let read = |path: PathBuf| Adjustments::read(&path, &course, &exercises, assignment);
        let adjustments = self.adjustments.map(read).transpose()?;
        let roster = self.roster.map(|path| Roster::read_names(&path)).transpose()?;
        let collecting = Collecting::plan(
            &self.repositories,
            &catalogue,
            assignment,
            adjustments.as_ref(),
            roster.as_ref(),
        )?;
        let (collection, kept) =
            context.progress.during("Fetching", collecting.repositories(), |step| {
                collecting.fetch_into(&self.out, &context.cancel, step)
            })?;

        let mut lines = list_kept(&kept);
        lines.extend(collection.repositories.values().map(describe));
        say(context, lines)?;
        let all = collection.repositories.len();
        let fetched = collection.repositories.values().filter(|own| own.failure.is_none()).count();
        context
            .wrote(&format!("the work of {fetched} of {}", counted(all, "student")), &self.out)?;
        Ok(Conclusion::success_if(fetched == all))
    }
}

fn describe(Collected { name, commit, failure, notes, unused, .. }: &Collected) -> String {
    if let Some(failure) = failure {
        return format!("failed: {name}: {failure}");
    }
    let mut sentences = Vec::new();
    if let Some(commit) = commit {
        let changed = commit.changed.map(|time| format!("answers last changed {}", written(time)));
        let changed = changed.unwrap_or("with no work on the answers".into());
        sentences.push(format!("{:.12}, {changed}.", commit.hash));
        sentences.extend(
            commit.later.map(|later| format!("Changes from {} on are too late.", written(later))),
        );
    }
    sentences.extend(notes.iter().cloned().chain(not_used(unused)));
    format!("{name}: {}", sentences.join(" "))
}
