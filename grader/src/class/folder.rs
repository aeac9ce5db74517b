//! A folder that the grader shares with people, and in which it loses none of their work.
//!
//! Only a file that the ledger vouches for is replaced or removed. Any other
//! stays where it is, or moves to `kept/` if its place is needed.

use std::fs::{File, TryLockError};
use std::io::Write as _;
use std::path::{self, Component, Path, PathBuf};

use fs_err as fs;

use super::ledger::{self, Found, Ledger};
use crate::error::{Error, Result};
use crate::files::{self, exists};

const LOCK: &str = ".lock";
/// Each file is written here first, so that no kill leaves half of one in its place.
const DRAFT: &str = ".wakelab-draft";
const IGNORE: &str = ".gitignore";
pub const KEPT: &str = "kept";

pub struct Folder {
    root: PathBuf,
    ledger: Ledger,
    moved: Vec<(String, String)>,
    _lock: File,
}

/// The files that a run took care not to lose.
pub struct Kept {
    /// From where, and to where.
    pub moved: Vec<(String, String)>,
    pub edited: Vec<String>,
    pub foreign: Vec<String>,
}

impl Folder {
    /// Whether nothing is in `root` but what a run leaves that is killed as it starts.
    pub fn is_unused(root: &Path) -> Result<bool> {
        for entry in files::if_present(fs::read_dir(root))?.into_iter().flatten() {
            let entry = entry?;
            let name = entry.file_name();
            let is_our_lock = name == LOCK && entry.metadata()?.len() == 0;
            if !is_our_lock && name != DRAFT && name != Ledger::FILE {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn lock(root: &Path) -> Result<Self> {
        fs::create_dir_all(root)?;
        let lock =
            fs::OpenOptions::new().create(true).read(true).append(true).open(root.join(LOCK));
        let lock = File::from(lock?);
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::file(root, "another run is writing here"),
            TryLockError::Error(error) => Error::file(root.join(LOCK), error),
        })?;
        let ledger = Ledger::read(root)?;
        Ok(Self { root: root.to_owned(), ledger, moved: Vec::new(), _lock: lock })
    }

    pub fn write(&mut self, path: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let contents = contents.as_ref();
        if self.ledger.look_at(path)? == Found::Ours(ledger::checksum(contents)?) {
            return Ok(());
        }
        self.stream(path, |file| Ok(file.write_all(contents)?))
    }

    /// Students' names, work and marks are not to be committed by chance.
    pub fn keep_out_of_git(&mut self) -> Result<()> {
        if exists(&self.root.join(IGNORE))? { Ok(()) } else { self.write(IGNORE, "*\n") }
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Like [`Self::write`], for contents that are made piece by piece.
    pub fn stream(
        &mut self,
        path: &str,
        fill: impl FnOnce(&mut fs::File) -> Result<()>,
    ) -> Result<()> {
        fill(&mut fs::File::create(self.root.join(DRAFT))?)?;
        let checksum = ledger::checksum_of_file(&self.root.join(DRAFT))?;
        match self.ledger.look_at(path)? {
            Found::Ours(present) if present == checksum => return Ok(()),
            // The grader has nothing new to say, so the person's version stays.
            Found::Edited if self.ledger.has_only(path, &checksum) => return Ok(()),
            Found::Foreign => self.ledger.note_foreign(path)?,
            _ => {}
        }
        self.ledger.note(path, checksum)?;
        self.put_draft_at(path)
    }

    /// Writes a copy of a file that may be a person's, which it then stays. If it is an edit,
    /// `began_from` has the checksums of what the grader wrote.
    pub fn write_foreign(
        &mut self,
        path: &str,
        contents: &[u8],
        began_from: &[String],
    ) -> Result<()> {
        if files::if_present(fs::read(self.root.join(path)))?.as_deref() == Some(contents) {
            return Ok(());
        }
        if self.ledger.knows(path) && began_from.is_empty() {
            self.ledger.note_foreign(path)?;
        }
        fs::write(self.root.join(DRAFT), contents)?;
        self.put_draft_at(path)?;
        if !began_from.is_empty() {
            self.ledger.forget(path);
        }
        began_from.iter().try_for_each(|checksum| self.ledger.note(path, checksum.clone()))
    }

    /// Says that the grader wrote `contents` at `path`, if the ledger knows nothing of that path.
    pub fn adopt(&mut self, path: &str, contents: &str) -> Result<()> {
        if self.ledger.look_at(path)? == Found::Foreign {
            self.ledger.note(path, ledger::checksum(contents.as_bytes())?)?;
        }
        Ok(())
    }

    fn put_draft_at(&mut self, path: &str) -> Result<()> {
        if matches!(self.ledger.look_at(path)?, Found::Edited | Found::Foreign) {
            self.keep(path)?;
        }
        let file = self.root.join(path);
        files::create_parent(&file)?;
        Ok(fs::rename(self.root.join(DRAFT), file)?)
    }

    /// Frees the place of the file at `path`.
    pub fn remove(&mut self, path: &str) -> Result<()> {
        match self.ledger.look_at(path)? {
            Found::Ours(_) => files::remove(&self.root.join(path)),
            _ => self.set_aside(path),
        }
    }

    /// Moves whatever is at `path` to `kept/`, even if it is the grader's own.
    pub fn set_aside(&mut self, path: &str) -> Result<()> {
        if exists(&self.root.join(path))? {
            self.keep(path)?;
            files::remove(&self.root.join(path))?;
        }
        Ok(())
    }

    /// Gives what is at `path` a place in `kept/` that nothing else has.
    fn keep(&mut self, path: &str) -> Result<()> {
        let place = |number: u32| format!("{KEPT}/{number}/{path}");
        let mut number = 1;
        while exists(&self.root.join(place(number)))? {
            number += 1;
        }
        let (from, to) = (self.root.join(path), self.root.join(place(number)));
        files::create_parent(&to)?;
        // A link leaves no moment at which `path` is missing. Folders cannot have one.
        fs::hard_link(&from, &to).or_else(|_| fs::rename(&from, &to))?;
        self.moved.push((path.to_owned(), place(number)));
        Ok(())
    }

    /// Tidies the ledger, and lets other runs in.
    pub fn close(self) -> Result<Kept> {
        let (ledger, edited) = self.ledger.review()?;
        fs::write(self.root.join(DRAFT), ledger)?;
        fs::rename(self.root.join(DRAFT), self.root.join(Ledger::FILE))?;
        let mut foreign = files::list(&self.root, |path| path == KEPT || path.starts_with('.'))?;
        foreign.retain(|path| !self.ledger.knows(path));
        Ok(Kept { moved: self.moved, edited, foreign })
    }
}

/// Like [`files::canonical`], for a folder that may not exist yet.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in path::absolute(path)?.components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if resolved.has_root() && exists(&resolved)? {
            resolved = files::canonical(&resolved)?;
        }
    }
    Ok(resolved)
}
