//! The folder in which one answer at a time is built and run.
//!
//! ```text
//! answer/   the answer and its library: all that its compiler can read or write
//! checks/   the checks' sources and their incremental state
//! bin/      the linked checks
//! run/      a scratch folder for each running check
//! ```

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use fs_err as fs;

use super::seal;
use crate::digest::digest;
use crate::error::Result;
use crate::fault::Fault;
use crate::pipeline::request::Owner;
use crate::pipeline::scratch;
use crate::sandbox::Tool;
use crate::{files, sandbox};

pub struct Slot {
    folder: PathBuf,
    label: String,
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
            let lock = files::lock_file(&folder)?;
            match lock.try_lock() {
                Ok(()) => break (folder, lock),
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        };

        // A grader that was killed leaves its checks' files behind.
        let _ = scratch::remove(&folder.join("run"));
        let incremental = *owner != Owner::Student;
        let label = digest((owner, machinery));
        if incremental {
            seal::keep_if_intact(&folder, &label)?;
        } else {
            files::clear(&folder)?;
        }
        let (distrusted, exiting) = Default::default();
        let slot = Self { folder, label, incremental, distrusted, exiting, _lock: lock };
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
            Err(Fault::Vanished(self.folder.clone()).into())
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
        self.folder.join("answer")
    }

    pub fn checks(&self) -> PathBuf {
        self.folder.join("checks")
    }

    pub fn bin(&self) -> PathBuf {
        self.folder.join("bin")
    }

    pub fn run(&self) -> PathBuf {
        self.folder.join("run")
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.exiting = Mutex::default();
        // Without a seal, the slot's next user starts afresh.
        if self.incremental && !*self.distrusted.get_mut() {
            let _ = seal::apply(&self.folder, &self.label);
        }
    }
}
