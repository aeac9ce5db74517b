//! One run of a scene: what was planned, and what the threads did.

use std::backtrace::Backtrace;

use std::ops::Range;
use std::sync::atomic::Ordering;

/// Places that threads share, and that have no address in memory.
pub(crate) const NOWHERE: usize = 0;
pub(crate) const CLOCK: usize = 1;
pub(crate) const FILES: usize = 2;

/// A loop of reads is recorded for this many steps, and then only counted.
const MOST_REPEATS: usize = 8;
/// Only a loop that writes gets this far.
const MOST_RECORDED: usize = 100_000;

const COUNTERS: usize = 4096;

pub(crate) type ThreadId = usize;

/// How one run is to differ from the plain one, in which each party acts in turn.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Which order the parties start in, counted from 0.
    pub order: usize,
    pub(crate) pauses: Vec<Pause>,
    /// In a replay, the steps whose place in the source is wanted.
    pub(crate) watched: Option<Vec<Spot>>,
}

/// Names a step so that it can be found in another run, even where a library has taken
/// more steps or fewer before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Spot {
    /// Counted from the run's first. An older thread has its id, as a negative number.
    thread: isize,
    /// How deep its stack is, which stands for the place in the code.
    depth: usize,
    /// How many steps it has taken at that depth before, or at one that shares its counter.
    visit: u32,
}

/// Holds a thread up until the others have gone as far as they can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Pause {
    pub spot: Spot,
    pub side: Side,
    /// How many steps back that thread has a store that the others do not see meanwhile.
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
    pub spot: Spot,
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
    /// The store that they missed.
    pub(crate) unseen: Option<usize>,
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
    /// No more steps are to be recorded.
    pub(crate) is_judged: bool,
    pub(crate) has_slept: bool,
    repeats: usize,
    /// By [`Spot::counter`].
    visits: Vec<u32>,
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

impl Spot {
    /// A map would be exact, and would take a tenth of the time of a run.
    fn counter(self) -> usize {
        (self.depth / 16).wrapping_add_signed(self.thread * 1_021) % COUNTERS
    }
}

impl Op {
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::Load | Self::Fence)
    }
}

impl Run {
    pub(crate) fn new(plan: Plan, first_thread: ThreadId) -> Self {
        Self { plan, first_thread, visits: vec![0; COUNTERS], ..Self::default() }
    }

    /// That of the next step which `thread` takes at `depth`.
    pub(crate) fn next_spot(&self, thread: ThreadId, depth: usize) -> Spot {
        let since_the_first = thread.checked_sub(self.first_thread);
        let thread = since_the_first.map_or(-(thread as isize), |count| count as isize);
        let first = Spot { thread, depth, visit: 0 };
        Spot { visit: self.visits[first.counter()], ..first }
    }

    /// For each pause, the steps that other threads took meanwhile.
    pub(crate) fn interludes(&self) -> impl Iterator<Item = Range<usize>> {
        self.pauses.iter().map(|&(thread, at)| {
            let others = self.steps[at..].iter().take_while(|step| step.thread != thread);
            at..at + others.count()
        })
    }

    /// The first of the planned pauses that has yet to come about.
    pub(crate) fn next_pause(&self) -> Option<Pause> {
        self.plan.pauses.get(self.pauses.len()).copied()
    }

    /// The next step is a load that misses an unseen store.
    pub(crate) fn note_stale_load(&mut self) {
        self.repeats = 0;
        self.stale.push(self.steps.len());
    }

    pub(crate) fn record(&mut self, step: Step, party: Option<&'static str>) {
        let is_same = |past: &Step| (past.thread, past.address) == (step.thread, step.address);
        let is_repeat = !step.op.writes() && self.steps.iter().rev().take(4).any(is_same);
        self.repeats = if is_repeat { self.repeats + 1 } else { 0 };
        if self.is_judged || self.repeats > MOST_REPEATS || self.steps.len() == MOST_RECORDED {
            return;
        }

        if self.plan.watched.as_ref().is_some_and(|spots| spots.binary_search(&step.spot).is_ok()) {
            let backtrace = Backtrace::force_capture();
            self.sightings.push(Sighting { step: self.steps.len(), party, backtrace });
        }
        self.visits[step.spot.counter()] += 1;
        self.steps.push(step);
    }
}
