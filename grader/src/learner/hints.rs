//! How many of an exercise's hints the learner has asked for.

use std::path::PathBuf;

use crate::course::Exercise;
use crate::error::Result;
use crate::files;

/// Gives one more hint, after all that have been given before.
pub fn give_next(exercise: &Exercise) -> Result<&[String]> {
    let hints = &exercise.settings.hints;
    let count = files::if_present(fs_err::read(count_file(exercise)))?.unwrap_or_default();
    let so_far: usize = files::decode(&count).trim().parse().unwrap_or(0);
    let given = so_far.saturating_add(1).min(hints.len());
    files::write_atomically(&count_file(exercise), given.to_string())?;
    Ok(&hints[..given])
}

pub fn start_over(exercise: &Exercise) -> Result<()> {
    files::remove(&count_file(exercise))
}

fn count_file(exercise: &Exercise) -> PathBuf {
    exercise.root.join(exercise.layout().hints_file())
}
