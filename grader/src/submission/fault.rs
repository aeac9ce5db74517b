//! Telling what is wrong with a student's data from what is wrong with the machine.

use std::fs::{self, File, FileType};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use crate::error::{Error, Result};

/// What is wrong with a student's data. It is a result, and never an [`Error`].
pub type Damage = io::Error;

/// Sorts what went wrong at `path`. A fault of the machine is the outer error.
///
/// Whatever the system reports is the machine's, unless a student's choice of names explains it.
pub fn sort<T>(result: io::Result<T>, path: &Path) -> Result<Result<T, Damage>> {
    let is_about_a_name = |error: &io::Error| {
        use ErrorKind::{AlreadyExists, InvalidFilename, NotADirectory};
        matches!(error.kind(), AlreadyExists | InvalidFilename | NotADirectory)
    };
    match result {
        Err(error) if error.raw_os_error().is_some() && !is_about_a_name(&error) => {
            Err(Error::file(path, error))
        }
        result => Ok(result),
    }
}

/// What is at `path`, if anything is. Unlike [`Path::exists`], it hides no fault.
pub fn kind_at(path: &Path) -> Result<Option<FileType>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => Ok(sort(found, path)?.ok().map(|metadata| metadata.file_type())),
    }
}

/// A file that remembers a fault, for a parser that would report it as bad data.
pub(super) struct Watched {
    pub file: File,
    pub fault: Option<io::Error>,
}

impl Watched {
    fn watch<T>(&mut self, action: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        action(&mut self.file).map_err(|error| {
            let kind = error.kind();
            // A damaged zip can point to a place that no file has.
            if !matches!(kind, ErrorKind::InvalidInput | ErrorKind::Interrupted) {
                self.fault.get_or_insert(error);
            }
            kind.into()
        })
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.watch(|file| file.read(buffer))
    }
}

impl Seek for Watched {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.watch(|file| file.seek(to))
    }
}
