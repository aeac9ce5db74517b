//! The one folder that a running check may write in.

use std::io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, thread};

use walkdir::WalkDir;

use crate::error::Result;
use crate::fault::Fault;
use crate::limits::CHECK_FILES;

/// How often a walk may lose its way before the files count as ones that cannot be measured.
const MOST_WALKS: usize = 100;
/// So that the walks outlast a check that is only removing all of its files.
const PAUSE_WHEN_LOST: Duration = Duration::from_millis(2);

pub struct Scratch(PathBuf);

/// What one walk of the folder found, while the check went on running.
enum Walk {
    Bytes(u64),
    TooMuch,
    /// Something was removed or moved meanwhile. A folder that moves can hide any amount.
    Lost,
}

impl Scratch {
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        Ok(Self(tempfile::tempdir_in(parent)?.keep()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Nothing, if the check has made too many files, or ones that cannot be measured.
    pub fn bytes_used(&self) -> Result<Option<u64>> {
        for _ in 0..MOST_WALKS {
            match self.walk()? {
                Walk::Bytes(bytes) => return Ok(Some(bytes)),
                Walk::TooMuch => break,
                Walk::Lost => thread::sleep(PAUSE_WHEN_LOST),
            }
        }
        Ok(None)
    }

    fn walk(&self) -> Result<Walk> {
        let mut bytes = 0;
        for (count, entry) in WalkDir::new(&self.0).into_iter().enumerate() {
            match entry.and_then(|entry| entry.metadata()).map_err(io::Error::from) {
                Ok(file) if count <= CHECK_FILES => bytes += file.len(),
                Ok(_) => return Ok(Walk::TooMuch),
                Err(error) => match error.kind() {
                    NotFound if count == 0 => return Err(Fault::Vanished(self.0.clone()).into()),
                    NotFound | NotADirectory => return Ok(Walk::Lost),
                    InvalidFilename | PermissionDenied if count > 1 => return Ok(Walk::TooMuch),
                    _ => return Err(error.into()),
                },
            }
        }
        Ok(Walk::Bytes(bytes))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove(&self.0);
    }
}

/// Removes a tree of any depth. `fs::remove_dir_all` takes a stack frame and an
/// open file for each level, and a check chooses how many levels there are.
pub fn remove(root: &Path) -> io::Result<()> {
    if fs::remove_dir(root).is_ok() {
        return Ok(());
    }
    // Each folder is moved here before it is opened, so no path grows long.
    let shelf = tempfile::tempdir_in(root.parent().unwrap_or(root))?;
    let mut folders = vec![root.to_owned()];
    let mut moved = 0_u64;
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                moved += 1;
                let nearer = shelf.path().join(moved.to_string());
                fs::rename(entry.path(), &nearer)?;
                folders.push(nearer);
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        fs::remove_dir(folder)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Through the binary, a walk is too rare to be sure of meeting a removal.
    #[test]
    fn files_that_come_and_go_are_measured() {
        let scratch = Scratch::new_in(&std::env::temp_dir()).unwrap();
        let files: Vec<_> =
            (0..CHECK_FILES).map(|name| scratch.path().join(name.to_string())).collect();
        let tidy = thread::spawn(move || {
            for _ in 0..10 {
                files.iter().for_each(|file| fs::write(file, "a").unwrap());
                files.iter().for_each(|file| fs::remove_file(file).unwrap());
            }
        });
        let mut refusals = 0;
        while !tidy.is_finished() {
            refusals += usize::from(scratch.bytes_used().unwrap().is_none());
        }
        tidy.join().unwrap();
        assert_eq!(refusals, 0);
    }
}
