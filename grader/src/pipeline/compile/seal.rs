//! Noticing that a folder of build products has changed behind the grader's back.
//!
//! Compilers trust their own files. So the grader notes each file's size and
//! time when it is done with a folder, and starts afresh if they have changed.

use std::path::{Path, PathBuf};

use fs_err as fs;
use walkdir::WalkDir;

use crate::digest::digest;
use crate::error::Result;
use crate::files;

/// Records `folder` as it is now, as holding what `label` stands for.
pub fn apply(folder: &Path, label: &str) -> Result<()> {
    files::write(&seal_of(folder), fingerprint(folder, label)?)
}

pub fn is_intact(folder: &Path, label: &str) -> Result<bool> {
    let Some(sealed) = files::if_present(fs::read(seal_of(folder)))? else { return Ok(false) };
    Ok(files::is_folder(folder)? && sealed == fingerprint(folder, label)?.as_bytes())
}

/// Leaves `folder` either as it was sealed, or empty. Says if it was kept.
pub fn keep_if_intact(folder: &Path, label: &str) -> Result<bool> {
    let intact = is_intact(folder, label)?;
    if !intact {
        files::clear(folder)?;
    }
    Ok(intact)
}

pub fn remove(folder: &Path) -> Result<()> {
    files::remove(&seal_of(folder)).and_then(|()| files::remove(folder))
}

/// Of the file at `path`, or of every file under it.
pub fn fingerprint(path: &Path, label: &str) -> Result<String> {
    let mut files = Vec::new();
    for entry in WalkDir::new(path) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let metadata = entry.metadata()?;
            files.push((entry.into_path().into_os_string(), metadata.len(), metadata.modified()?));
        }
    }
    files.sort();
    Ok(digest((label, files)))
}

fn seal_of(folder: &Path) -> PathBuf {
    folder.with_extension("seal")
}
