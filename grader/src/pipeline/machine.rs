//! Sharing the machine among compilers and checks.

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::limits::{CHECK_MEMORY, CHECK_THREADS, MIB};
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
    cores: Permits,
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
            cores: Permits::new(jobs),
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
        // Portable checks nap, and take seconds to name a hang.
        let wanted = if sandbox::is_portable() { self.jobs * 4 } else { self.jobs * 2 - 1 };
        wanted.min(processes_within(&self.ceilings))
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

    /// A check holds this until it is first seen asleep. So one that spins has a core to
    /// itself, and reaches its limit as soon as it can, however many others would spin too.
    pub fn core_for_a_check(&self, place: usize) -> Permit<'_> {
        self.cores.take_in_order(place)
    }

    /// Waits until no other process is running, and keeps it so.
    pub fn turn_alone(&self) -> RwLockWriteGuard<'_, ()> {
        self.exclusive.write().unwrap()
    }

    fn turn<'a>(&'a self, permit: Permit<'a>) -> Turn<'a> {
        Turn { _permits: [permit, self.room.take()], _shared: self.exclusive.read().unwrap() }
    }
}

/// How many checks could each use all that they may, with a margin for the grader.
fn processes_within(Ceilings { memory, threads, .. }: &Ceilings) -> usize {
    let by_memory = memory.map(|bytes| bytes / (CHECK_MEMORY + 64 * MIB));
    let by_threads = threads.map(|threads| threads / (CHECK_THREADS as u64 + 32));
    let most = by_memory.into_iter().chain(by_threads).min().unwrap_or(u64::MAX);
    usize::try_from(most).unwrap_or(usize::MAX).max(1)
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
                ..Ceilings::default()
            })
        };
        assert_eq!([256, 768, 2048].map(|memory| within(Some(memory), None)), [1, 1, 3]);
        assert_eq!(within(Some(1 << 20), Some(600)), 2);
        assert!(within(None, None) > MOST_JOBS * CHECKS_PER_CORE);
    }
}
