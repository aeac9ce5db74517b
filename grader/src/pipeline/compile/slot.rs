//! The folder in which one answer at a time is built and run.
//!
//! ```text
//! answer/   the answer and its library: all that its compiler can read or write
//! checks/   the checks' sources and their incremental state
//! bin/      the linked checks
//! run/      a scratch folder for each running check
//! note      what the last run has to tell the next
//! ```

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fs_err as fs;

use super::seal::{self, Seal, Times};
use crate::digest::digest;
use crate::error::Result;
use crate::fault::Fault;
use crate::pipeline::request::Owner;
use crate::pipeline::scratch;
use crate::sandbox::Tool;
use crate::{files, sandbox};

/// How many slots keep their incremental state, which takes about 15 MiB in each.
const MOST_KEPT: usize = 8;
const RUN: &str = "run";

pub struct Slot {
    seal: Seal,
    /// Whether incremental state is worth its cost.
    pub incremental: bool,
    distrusted: AtomicBool,
    /// Compilers whose work is done, and that must be gone before the slot passes on.
    exiting: Mutex<Vec<Tool>>,
    _lock: File,
}

impl Slot {
    /// Takes the first slot that no other thread or process is using.
    pub fn take(work: &Path, exercise: &str, owner: &Owner, machinery: &str) -> Result<Self> {
        let family = match owner {
            Owner::Learner => format!("{exercise}/learner"),
            Owner::Course => format!("{exercise}/course"),
            Owner::Submission(_) => format!("{exercise}/submission"),
            Owner::Student => "student".into(),
        };
        let mut number = 0;
        let (folder, lock) = loop {
            let folder = work.join(format!("{family}-{number}"));
            match lock_if_free(&folder)? {
                Some(lock) => break (folder, lock),
                None => number += 1,
            }
        };

        remove_leftovers(&folder);
        let incremental = *owner != Owner::Student;
        let seal = Seal { folder, label: digest((owner, machinery)), times: Times::Exact };
        if !incremental {
            files::clear(&seal.folder)?;
        } else if !seal.keep_if_intact()? {
            make_room(work)?;
        }
        let (distrusted, exiting) = Default::default();
        let slot = Self { seal, incremental, distrusted, exiting, _lock: lock };
        // Of an earlier answer, only incremental state is left.
        for fresh in [slot.answer_sources(), slot.checks_sources(), slot.bin()] {
            files::clear(&fresh)?;
        }
        fs::create_dir_all(slot.run())?;
        sandbox::keep_private(&slot.checks())?;
        Ok(slot)
    }

    pub fn outlast(&self, compiler: Tool) {
        self.exiting.lock().unwrap().push(compiler);
    }

    /// Makes the slot's next user start afresh.
    pub fn distrust(&self) {
        self.distrusted.store(true, Ordering::Relaxed);
    }

    /// Of all its folders, `run/` is the one that no write would bring back.
    pub fn require_intact(&self) -> Result<()> {
        if files::is_folder(&self.run())? {
            Ok(())
        } else {
            Err(Fault::Vanished(self.seal.folder.clone()).into())
        }
    }

    /// The answer's sources, laid out as in the course.
    pub fn answer_sources(&self) -> PathBuf {
        self.answer().join("fresh")
    }

    /// The checks' sources, likewise.
    pub fn checks_sources(&self) -> PathBuf {
        self.checks().join("fresh")
    }

    pub fn answer(&self) -> PathBuf {
        self.seal.folder.join("answer")
    }

    pub fn checks(&self) -> PathBuf {
        self.seal.folder.join("checks")
    }

    pub fn bin(&self) -> PathBuf {
        self.seal.folder.join("bin")
    }

    pub fn note(&self) -> PathBuf {
        self.seal.folder.join("note")
    }

    pub fn run(&self) -> PathBuf {
        self.seal.folder.join(RUN)
    }
}

/// Empties the exercises' slots that have gone unused for longest.
fn make_room(work: &Path) -> Result<()> {
    for folder in seal::all_but_the_latest(work, 2, MOST_KEPT - 1) {
        if let Some(_lock) = lock_if_free(&folder)? {
            remove_leftovers(&folder);
            seal::remove(&folder)?;
        }
    }
    Ok(())
}

/// A grader that was killed leaves its checks' files behind.
fn remove_leftovers(slot: &Path) {
    let _ = scratch::remove(&slot.join(RUN));
}

fn lock_if_free(folder: &Path) -> Result<Option<File>> {
    let lock = files::lock_file(folder)?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.exiting = Mutex::default();
        // Without a seal, the slot's next user starts afresh.
        if self.incremental && !*self.distrusted.get_mut() {
            let _ = self.seal.apply();
        }
    }
}
