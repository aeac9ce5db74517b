//! Noticing that a folder of build products has changed behind the grader's back.
//!
//! Compilers trust their own files. So the grader notes each file's size and
//! time when it is done with a folder, and starts afresh if they have changed.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fs_err as fs;
use walkdir::WalkDir;

use crate::digest::digest;
use crate::error::Result;
use crate::files;

const EXTENSION: &str = "seal";

/// Says that `folder` holds what `label` stands for.
pub struct Seal {
    pub folder: PathBuf,
    pub label: String,
    pub times: Times,
}

/// How closely the files' times are compared.
#[derive(Clone, Copy)]
pub enum Times {
    Exact,
    /// That much survives an archive or an image layer, and so the seal does.
    WholeSeconds,
}

impl Seal {
    /// Records the folder as it is now.
    pub fn apply(&self) -> Result<()> {
        files::write(&file_for(&self.folder), self.fingerprint()?)
    }

    pub fn is_intact(&self) -> Result<bool> {
        let Some(sealed) = files::if_present(fs::read(file_for(&self.folder)))? else {
            return Ok(false);
        };
        Ok(files::is_folder(&self.folder)? && sealed == self.fingerprint()?.as_bytes())
    }

    /// Leaves the folder either as it was sealed, or empty. Says if it was kept.
    pub fn keep_if_intact(&self) -> Result<bool> {
        let intact = self.is_intact()?;
        if !intact {
            files::clear(&self.folder)?;
        }
        Ok(intact)
    }

    fn fingerprint(&self) -> Result<String> {
        Ok(digest((&self.label, fingerprint(&self.folder, self.times)?)))
    }
}

/// The folders at `depth` below `root` that have a seal, other than the `latest` few to get one.
pub fn all_but_the_latest(root: &Path, depth: usize, latest: usize) -> Vec<PathBuf> {
    let mut sealed = Vec::new();
    // What cannot be read is being removed by another process.
    for entry in WalkDir::new(root).min_depth(depth).max_depth(depth).into_iter().flatten() {
        let time = entry.metadata().ok().and_then(|file| file.modified().ok());
        if entry.path().extension() == Some(EXTENSION.as_ref()) {
            sealed.push((time, entry.path().with_extension("")));
        }
    }
    sealed.sort();
    sealed.into_iter().rev().skip(latest).map(|(_, folder)| folder).collect()
}

pub fn remove(folder: &Path) -> Result<()> {
    files::remove(&file_for(folder)).and_then(|()| files::remove(folder))
}

/// Of the file at `path`, or of every file under it.
pub fn fingerprint(path: &Path, times: Times) -> Result<String> {
    let mut files = Vec::new();
    for entry in WalkDir::new(path) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            let metadata = entry.metadata()?;
            let time = times.of(metadata.modified()?);
            files.push((entry.into_path().into_os_string(), metadata.len(), time));
        }
    }
    files.sort();
    Ok(digest(files))
}

impl Times {
    fn of(self, time: SystemTime) -> Duration {
        let exact = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        match self {
            Self::Exact => exact,
            Self::WholeSeconds => Duration::from_secs(exact.as_secs()),
        }
    }
}

fn file_for(folder: &Path) -> PathBuf {
    folder.with_extension(EXTENSION)
}
