//! The one folder that a running check may write in.

use std::io::ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use crate::error::Result;
use crate::fault::Fault;
use crate::limits::CHECK_FILES;

pub struct Scratch(PathBuf);

/// What one walk of the folder found.
pub enum Walk {
    Bytes(u64),
    /// Too many files, or ones that cannot be measured.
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

    pub fn walk(&self) -> Result<Walk> {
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
