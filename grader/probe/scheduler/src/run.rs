//! One run of a scene: what was planned, and what the threads did.

use std::backtrace::Backtrace;
use std::sync::atomic::Ordering;

/// Places that threads share, and that have no address in memory.
pub(crate) const NOWHERE: usize = 0;
pub(crate) const CLOCK: usize = 1;
pub(crate) const FILES: usize = 2;

/// A loop of reads is recorded for this many steps, and then only counted.
const MOST_REPEATS: usize = 8;
/// Only a loop that writes gets this far.
const MOST_RECORDED: usize = 100_000;

pub(crate) type ThreadId = usize;

/// How one run is to differ from the plain one, in which each party acts in turn.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Which order the parties start in, counted from 0.
    pub order: usize,
    pub(crate) pauses: Vec<Pause>,
    /// The fingerprint that the run should have at its last pause.
    pub(crate) expected: u64,
    /// In a replay, the steps whose place in the source is wanted.
    pub(crate) watched: Option<Vec<usize>>,
}

/// Holds a thread up until the others have gone as far as they can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Pause {
    pub step: usize,
    pub side: Side,
    /// An earlier step of that thread, whose store the others do not see meanwhile.
    pub unseen: Option<usize>,
}

/// The two differ where `std` does something unhooked between two steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Side {
    Before,
    After,
}

/// The kind of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// Also a failed compare-and-swap, and a look at the clock.
    Load,
    /// Only writes.
    Store,
    /// Reads and writes at once.
    Update,
    /// An update that adds or subtracts. Most are an `Arc`'s.
    Count,
    /// Orders other steps, and has no address.
    Fence,
    /// `std` asks the system to start or wake a thread.
    Signal,
    /// It asks the system to wait.
    Wait,
    /// The thread starts, or its wait is over.
    Resume,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub thread: ThreadId,
    pub op: Op,
    pub address: usize,
    pub ordering: Ordering,
    /// What was at the address before.
    pub found: u64,
    /// Whether a pause here would let anything else happen.
    pub has_rival: bool,
    /// Of this step and all before it. Runs that differ here have gone different ways.
    pub fingerprint: u64,
}

/// What the threads did in one run.
#[derive(Default)]
pub struct Run {
    pub(crate) plan: Plan,
    pub(crate) steps: Vec<Step>,
    /// For each pause that came about: whose it was, and after how many steps.
    pub(crate) pauses: Vec<(ThreadId, usize)>,
    /// The loads that missed an unseen store.
    pub(crate) stale: Vec<usize>,
    pub(crate) sightings: Vec<Sighting>,
    /// The threads from here on were started in this run.
    pub(crate) first_thread: ThreadId,
    /// Steps of any kind, recorded or not.
    pub(crate) work: usize,
    pub(crate) threads_left: usize,
    /// Why the scheduler ended it early, if it did.
    pub halt: Option<Halt>,
    /// No pause is to be tried at the steps taken meanwhile.
    pub(crate) is_calm: bool,
    repeats: usize,
}

/// A bad end to a run, which the scene itself cannot report.
#[derive(Clone, Copy)]
pub enum Halt {
    /// No thread could go on, or one would never stop.
    Stuck,
    /// A thread would have aborted the process.
    Aborted,
}

/// Where a watched step was taken.
pub(crate) struct Sighting {
    pub step: usize,
    pub party: Option<&'static str>,
    pub backtrace: Backtrace,
}

impl Plan {
    /// The plain run, with what it prints shown.
    pub fn in_the_open() -> Self {
        Self { watched: Some(Vec::new()), ..Self::default() }
    }
}

impl Op {
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::Load | Self::Fence)
    }
}

impl Run {
    pub(crate) fn new(plan: Plan, first_thread: ThreadId) -> Self {
        Self { plan, first_thread, ..Self::default() }
    }

    /// Whether a load missed a store that was held back.
    pub fn has_stale_loads(&self) -> bool {
        !self.stale.is_empty()
    }

    /// The pause that is planned for this moment, if one is.
    pub(crate) fn due(&self, side: Side) -> Option<Pause> {
        let next = *self.plan.pauses.get(self.pauses.len())?;
        let taken = next.step + usize::from(next.side == Side::After);
        // A run that has gone another way may be late for it.
        (next.side == side && self.steps.len() >= taken).then_some(next)
    }

    /// The next step is a load that misses an unseen store.
    pub(crate) fn note_stale_load(&mut self) {
        self.repeats = 0;
        self.stale.push(self.steps.len());
    }

    pub(crate) fn record(&mut self, mut step: Step, party: Option<&'static str>) {
        let is_same = |past: &Step| (past.thread, past.address) == (step.thread, step.address);
        let is_repeat = !step.op.writes() && self.steps.iter().rev().take(4).any(is_same);
        self.repeats = if is_repeat { self.repeats + 1 } else { 0 };
        if self.repeats > MOST_REPEATS || self.steps.len() == MOST_RECORDED {
            return;
        }

        let index = self.steps.len();
        if self.plan.watched.as_ref().is_some_and(|steps| steps.binary_search(&index).is_ok()) {
            let backtrace = Backtrace::force_capture();
            self.sightings.push(Sighting { step: index, party, backtrace });
        }
        let so_far = self.steps.last().map_or(0, |last| last.fingerprint);
        let this = (step.thread.saturating_sub(self.first_thread) << 3) as u64 | step.op as u64;
        step.fingerprint = so_far.wrapping_mul(1_000_003).wrapping_add(this + 1);
        self.steps.push(step);
    }

    /// The fingerprint of the steps that lead up to `pause`.
    pub(crate) fn fingerprint_at(&self, pause: Pause) -> Option<u64> {
        let Some(before) = pause.step.checked_sub(1) else { return Some(0) };
        Some(self.steps.get(before)?.fingerprint)
    }
}
