//! Replacing an answer without losing it.
//!
//! A backup is the whole of `src/`, moved to `.backups/N/` beside it. Git does
//! not ignore that folder, and `cargo clean` does not reach it.

use std::path::{Path, PathBuf};

use fs_err as fs;

use crate::course::{Exercise, Layout};
use crate::error::{Error, Result};
use crate::files::{self, Sources};

/// Brings the starter back. Gives the backup, unless there was nothing to keep.
pub fn reset(exercise: &Exercise) -> Result<Option<PathBuf>> {
    // Written first, so that a full disk leaves the answer where it is.
    let state = exercise.root.join(Layout::STATE);
    fs::create_dir_all(&state)?;
    let scratch = tempfile::tempdir_in(state)?;
    let starter = scratch.path().join("starter");
    exercise.starter.write_to(&starter)?;
    replace_answer(exercise, &starter)
}

/// Brings the latest backup back, after making one of the present answer.
pub fn restore(exercise: &Exercise) -> Result<Option<PathBuf>> {
    match latest(&backups_folder(exercise))? {
        Some((_, backup)) => replace_answer(exercise, &backup),
        None => Err(Error::Usage(format!("{} has no backup", exercise.name))),
    }
}

/// A path in `backups` that nothing is at yet.
pub fn next_in(backups: &Path) -> Result<PathBuf> {
    let number = latest(backups)?.map_or(1, |(number, _)| u128::from(number) + 1);
    Ok(backups.join(number.to_string()))
}

/// Stricter than being untouched: a file of notes is work too.
pub fn holds_only(answer: &Path, starter: &Sources) -> Result<bool> {
    let names = files::list(answer, |_| false)?;
    for name in &names {
        let path = answer.join(name);
        if !files::is_file(&path)? || starter.0.get(name) != Some(&files::read_text(&path)?) {
            return Ok(false);
        }
    }
    Ok(names.len() == starter.0.len())
}

fn replace_answer(exercise: &Exercise, with: &Path) -> Result<Option<PathBuf>> {
    let answer = exercise.root.join(exercise.answer_folder());
    let mut backup = None;
    if files::is_folder(&answer)? && holds_only(&answer, &exercise.starter)? {
        files::remove(&answer)?;
    } else if files::exists(&answer)? {
        let backup = backup.insert(next_in(&backups_folder(exercise))?);
        files::create_parent(backup)?;
        fs::rename(&answer, backup)?;
    }
    fs::rename(with, answer)?;
    Ok(backup)
}

fn latest(backups: &Path) -> Result<Option<(u64, PathBuf)>> {
    let mut numbered = Vec::new();
    for entry in files::if_present(fs::read_dir(backups))?.into_iter().flatten() {
        let entry = entry?;
        if let Ok(number) = entry.file_name().to_string_lossy().parse() {
            numbered.push((number, entry.path()));
        }
    }
    Ok(numbered.into_iter().max())
}

fn backups_folder(exercise: &Exercise) -> PathBuf {
    exercise.root.join(exercise.layout().backups_folder())
}
