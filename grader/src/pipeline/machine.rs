//! Sharing the machine among compilers and checks, and asking what it has to give.

use std::path::Path;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::{io, thread};

use crate::error::Result;
use crate::fault::Fault;
use crate::limits::{
    BUILD_MEMORY, CHECK_DISK, CHECK_MEMORY, CHECK_OPEN_FILES, CHECK_THREADS, MIB, Resource,
};
use crate::parallel::{Cancel, Permit, Permits};
use crate::sandbox::{self, Ceilings, Confinement};

/// Checks mostly sleep, so several share a core.
const CHECKS_PER_CORE: usize = 6;
/// More cores than any machine has.
const MOST_JOBS: usize = 4096;

pub struct Machine {
    pub jobs: usize,
    pub confinement: Confinement,
    pub cancel: Cancel,
    pub ceilings: Ceilings,
    compilers: Permits,
    checks: Permits,
    /// For processes of both kinds, since they share the memory and the threads.
    room: Permits,
    /// Every process holds this for reading, so that one can run alone.
    exclusive: RwLock<()>,
}

/// Leave for one process to run, beside others.
pub struct Turn<'a> {
    _permits: [Permit<'a>; 2],
    _shared: RwLockReadGuard<'a, ()>,
}

impl Machine {
    pub fn new(jobs: usize, confinement: Confinement, cancel: Cancel) -> Self {
        sandbox::raise_own_file_limit();
        let (jobs, ceilings) = (jobs.min(MOST_JOBS), sandbox::ceilings());
        Self {
            compilers: Permits::new(jobs),
            checks: Permits::new(jobs * CHECKS_PER_CORE),
            room: Permits::new(processes_within(&ceilings)),
            exclusive: RwLock::default(),
            jobs,
            confinement,
            cancel,
            ceilings,
        }
    }

    /// How many answers to work on at once, to keep every core busy.
    pub fn workers(&self) -> usize {
        (self.jobs * 2 - 1).min(processes_within(&self.ceilings))
    }

    pub fn checks_at_once(&self) -> usize {
        (self.jobs * CHECKS_PER_CORE).min(processes_within(&self.ceilings))
    }

    pub fn turn_to_compile(&self) -> Turn<'_> {
        self.turn(self.compilers.take())
    }

    pub fn turn_to_check(&self) -> Turn<'_> {
        self.turn(self.checks.take())
    }

    /// Waits until no other process is running, and keeps it so.
    pub fn turn_alone(&self) -> RwLockWriteGuard<'_, ()> {
        self.exclusive.write().unwrap()
    }

    fn turn<'a>(&'a self, permit: Permit<'a>) -> Turn<'a> {
        Turn { _permits: [permit, self.room.take()], _shared: self.exclusive.read().unwrap() }
    }

    /// Tries for as much of `resource` as the limits promise an answer, with any files in `folder`.
    pub fn require(&self, resource: Resource, folder: &Path) -> Result<()> {
        let Ceilings { open_files, threads, .. } = self.ceilings;
        let (promised, trial) = match resource {
            Resource::OpenFiles => (
                format!("{CHECK_OPEN_FILES} open files"),
                at_least(CHECK_OPEN_FILES, open_files, "`ulimit -Hn`").and_then(|()| try_files()),
            ),
            Resource::Threads => (
                format!("{CHECK_THREADS} threads"),
                at_least(CHECK_THREADS as u64, threads, "`ulimit -u` or `pids.max`")
                    .and_then(|()| try_threads()),
            ),
            Resource::Memory => (format!("{} MiB of memory", BUILD_MEMORY / MIB), try_memory()),
            Resource::Disk => (format!("{} MiB of disk", CHECK_DISK / MIB), try_disk(folder)),
        };
        Ok(trial.map_err(|error| Fault::Shortage { promised, cause: error.to_string() })?)
    }
}

/// How many checks could each use all that they may, with a margin for the grader.
fn processes_within(Ceilings { memory, threads, .. }: &Ceilings) -> usize {
    let by_memory = memory.map(|bytes| bytes / (CHECK_MEMORY + 64 * MIB));
    let by_threads = threads.map(|threads| threads / (CHECK_THREADS as u64 + 32));
    let most = by_memory.into_iter().chain(by_threads).min().unwrap_or(u64::MAX);
    usize::try_from(most).unwrap_or(usize::MAX).max(1)
}

fn at_least(needed: u64, ceiling: Option<u64>, setting: &str) -> io::Result<()> {
    match ceiling {
        Some(ceiling) if ceiling < needed => {
            Err(io::Error::other(format!("the limit is {ceiling}; raise {setting}")))
        }
        _ => Ok(()),
    }
}

fn try_files() -> io::Result<()> {
    (0..64).map(|_| io::pipe()).collect::<io::Result<Vec<_>>>().map(drop)
}

fn try_threads() -> io::Result<()> {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _closed = gate.write();
        let wait = || drop(gate.read());
        (0..CHECK_THREADS)
            .try_for_each(|_| thread::Builder::new().spawn_scoped(scope, wait).map(drop))
    })
}

/// The memory is never touched, so this costs none.
fn try_memory() -> io::Result<()> {
    let mut memory = Vec::<u8>::new();
    memory
        .try_reserve(BUILD_MEMORY as usize)
        .map_err(|_| io::Error::other("see `ulimit -v` and `-d`"))?;
    std::hint::black_box(memory);
    Ok(())
}

/// Free space says nothing of a quota, so this writes.
fn try_disk(folder: &Path) -> io::Result<()> {
    let (trial, contents) = (tempfile::tempdir_in(folder)?, vec![1; MIB as usize]);
    (0..CHECK_DISK / MIB)
        .try_for_each(|name| std::fs::write(trial.path().join(name.to_string()), &contents))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_more_processes_run_than_could_each_reach_their_limits() {
        let within = |mebibytes: Option<u64>, threads| {
            processes_within(&Ceilings {
                memory: mebibytes.map(|m| m * MIB),
                threads,
                open_files: None,
            })
        };
        assert_eq!([256, 768, 2048].map(|memory| within(Some(memory), None)), [1, 1, 3]);
        assert_eq!(within(Some(1 << 20), Some(600)), 2);
        assert!(within(None, None) > MOST_JOBS * CHECKS_PER_CORE);
    }
}
