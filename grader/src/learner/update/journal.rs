//! Carrying out an update that has been prepared in full.
//!
//! All that is left by then is a list of renames, so a kill can be made up for by
//! going through the list again, and a failure by going through it backwards.
//!
//! Half a grader does not compile. So meanwhile cargo's configuration sends
//! `cargo xtask` to a small program that has this file as a module, and that is why
//! it uses only `std`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub const FOLDER: &str = ".wakelab/update";
/// Pairs of paths from the course's root, each ended by a NUL. With this file, the update is on.
pub const RENAMES: &str = "renames";
/// What to tell the learner at the end.
pub const SUMMARY: &str = "summary";
pub const CONFIG_BEFORE: &str = "config-before.toml";
pub const CONFIG_MEANWHILE: &str = "config-meanwhile.toml";
pub const CONFIG_AFTER: &str = "config-after.toml";

/// The sole right to update a course.
pub struct Journal {
    root: PathBuf,
    _lock: File,
}

impl Journal {
    /// Waits for any update that is under way.
    pub fn lock(root: &Path) -> io::Result<Self> {
        let path = root.join(FOLDER).with_extension("lock");
        let lock = create_parent(&path).and_then(|()| File::create(&path));
        let lock = lock.map_err(|error| naming(&path, error))?;
        match lock.lock() {
            Err(error) if error.kind() != io::ErrorKind::Unsupported => Err(naming(&path, error)),
            _ => Ok(Self { root: root.to_owned(), _lock: lock }),
        }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.root.join(FOLDER).join(name)
    }

    /// Gives the summary, or nothing if no update was waiting.
    pub fn finish(&self) -> io::Result<Option<String>> {
        if !exists(&self.file(RENAMES))? {
            return Ok(None);
        }
        let summary = fs::read_to_string(self.file(SUMMARY))?;
        let list = fs::read_to_string(self.file(RENAMES))?;
        let paths: Vec<_> = list.split_terminator('\0').map(|path| self.root.join(path)).collect();
        let renames = paths.as_chunks().0;

        if let Err(cause) = self.configure(CONFIG_MEANWHILE) {
            return self.give_up(&cause);
        }
        if let Err(cause) = renames.iter().try_for_each(|[from, to]| rename_once(from, to)) {
            undo(renames)?;
            self.configure(CONFIG_BEFORE)?;
            return self.give_up(&cause);
        }
        self.configure(CONFIG_AFTER)?;
        self.close()?;
        Ok(Some(summary))
    }

    /// Calls the update off, or marks it done.
    pub fn close(&self) -> io::Result<()> {
        if exists(&self.file(RENAMES))? {
            fs::remove_file(self.file(RENAMES))?;
        }
        // Windows keeps a running program. The next update clears what is left.
        let _ = fs::remove_dir_all(self.root.join(FOLDER));
        Ok(())
    }

    fn give_up(&self, cause: &io::Error) -> io::Result<Option<String>> {
        self.close()?;
        Err(io::Error::other(format!("{cause}\nThe course has not been updated.")))
    }

    /// In one step, so that cargo always finds a configuration.
    fn configure(&self, name: &str) -> io::Result<()> {
        let (from, to) = (self.file(name), self.root.join(".cargo/config.toml"));
        if exists(&from)? {
            fs::rename(from, &to).map_err(|error| naming(&to, error))?;
        }
        Ok(())
    }
}

fn undo(renames: &[[PathBuf; 2]]) -> io::Result<()> {
    for [from, to] in renames.iter().rev() {
        rename_once(to, from)?;
        // An empty folder would stop cargo, if a glob of members matched it.
        for folder in to.ancestors().skip(1) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }
    Ok(())
}

/// This never overwrites: what is at `to` was moved there, or written there since.
fn rename_once(from: &Path, to: &Path) -> io::Result<()> {
    if exists(from)? && !exists(to)? {
        create_parent(to).map_err(|error| naming(to, error))?;
        fs::rename(from, to).map_err(|error| naming(from, error))?;
    }
    Ok(())
}

fn exists(path: &Path) -> io::Result<bool> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match fs::symlink_metadata(path) {
        Ok(_) => Ok(true),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(false),
        Err(error) => Err(naming(path, error)),
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn naming(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
