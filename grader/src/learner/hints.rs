//! Which hints the learner gets: those of the stage that they are at, one more each time.

use std::path::PathBuf;

use crate::course::{Exercise, Stage};
use crate::error::Result;
use crate::files;
use crate::verdict::Outcome;

/// The hints of one stage that have been asked for.
pub struct Given<'a> {
    pub stage: &'a Stage,
    pub hints: &'a [String],
}

/// `outcome` is that of the learner's answer, if it is known.
pub fn give_next<'a>(exercise: &'a Exercise, outcome: Option<&Outcome>) -> Result<Given<'a>> {
    let counts = files::if_present(fs_err::read(counts_file(exercise)))?.unwrap_or_default();
    let mut counts: Vec<usize> =
        files::decode(&counts).split_whitespace().map(|count| count.parse().unwrap_or(0)).collect();
    counts.resize(exercise.stages.len(), 0);

    let index = match outcome.filter(|outcome| outcome.stopped.is_none()) {
        Some(outcome) => outcome.failures().next().map_or(counts.len(), |failed| failed.stage) - 1,
        // No check has run, so the best guess is where the learner last needed help.
        None => counts.iter().rposition(|&count| count > 0).unwrap_or(0),
    };
    let stage = &exercise.stages[index];
    let count = &mut counts[index];
    *count = count.saturating_add(1).min(stage.hints.len());
    let hints = &stage.hints[..*count];

    let counts: Vec<_> = counts.iter().map(usize::to_string).collect();
    files::write_atomically(&counts_file(exercise), counts.join(" "))?;
    Ok(Given { stage, hints })
}

pub fn start_over(exercise: &Exercise) -> Result<()> {
    files::remove(&counts_file(exercise))
}

fn counts_file(exercise: &Exercise) -> PathBuf {
    exercise.root.join(exercise.layout().hint_counts())
}
