//! Which runs to try.
//!
//! First come the plain runs, one for each order of the parties. Each run then
//! suggests more, with a pause at one of its openings. Plans with fewer pauses go
//! first, so a failure comes with the simplest story that there is.
//!
//! Every limit here is a count, so no machine's speed changes what is tried.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher as _, BuildHasherDefault, DefaultHasher, Hash};

use crate::openings::{Opening, openings};
use crate::run::{Pause, Plan, Run, Side, ThreadId};

/// Setting a run up costs about as much as this many steps.
const COST_OF_A_RUN: usize = 1_000;
/// What a scene may cost for plans of one pause. Only an answer that spins for long gets there.
const FOR_ONE_PAUSE: usize = 10_000_000;
/// What it may cost on top, for each further number of pauses.
const FOR_MORE_PAUSES: [usize; 2] = [400_000, 60_000];
const DEPTHS: usize = 2 + FOR_MORE_PAUSES.len();
/// An answer may leave a thread behind in each run, and a check may have only so many.
const MOST_THREADS_LEFT: usize = 200;
/// Code that draws lots, as `select!` does, may need a few runs to go the same way again.
const MOST_TRIES: usize = 4;

/// The plans for one scene.
#[derive(Default)]
pub struct Search {
    /// By their number of pauses, and then by their place in the queue.
    waiting: [BTreeMap<u64, Plan>; DEPTHS],
    spent: [usize; DEPTHS],
    runs: [usize; DEPTHS],
    known: BTreeSet<(usize, Vec<Pause>)>,
    /// A hash of each thing that the other threads have been seen to do during a pause.
    interludes: BTreeSet<u64>,
    most_pauses: usize,
    /// A plan whose run never came to its pause, and how often that has been so.
    again: Option<Plan>,
    tries: usize,
    is_out_of_threads: bool,
}

/// Which plans of several pauses go first.
enum Promise {
    /// It cuts into something that the other threads had not done in any pause before.
    High,
    Usual,
}

impl Search {
    /// A search among `orders` ways to start the parties, with up to `most_pauses` in a run.
    pub fn new(orders: usize, most_pauses: usize) -> Self {
        let mut search = Self { most_pauses, ..Self::default() };
        (0..orders).for_each(|order| search.add(order, Vec::new(), Promise::Usual));
        search
    }

    /// The next plan to run, if any is left.
    pub fn next_plan(&mut self) -> Option<Plan> {
        if let Some(plan) = self.again.take() {
            return Some(plan);
        }
        let pauses = self.waiting.iter().position(|plans| !plans.is_empty())?;
        self.waiting[pauses].pop_first().map(|(_, plan)| plan).filter(|_| self.can_afford(pauses))
    }

    /// Takes note of a run in which nothing went wrong.
    pub fn learn(&mut self, run: &Run) {
        let Plan { order, pauses: planned, .. } = &run.plan;
        self.spent[planned.len()] += COST_OF_A_RUN + run.work;
        self.runs[planned.len()] += 1;
        self.is_out_of_threads = run.threads_left > MOST_THREADS_LEFT;
        if run.next_pause().is_some() {
            self.tries = (self.tries + 1) % MOST_TRIES;
            self.again = (self.tries > 0).then(|| run.plan.clone());
            return;
        }
        self.tries = 0;

        let interlude = run.interludes().last().unwrap_or_default();
        let doings = run.steps[interlude.clone()].iter().map(|step| (step.spot, step.op as u8));
        let is_new = self.interludes.insert(hash_of((order, Vec::from_iter(doings))));

        for Opening { pause, after, is_faint } in openings(&run.steps) {
            // An opening before a pause takes that one's place.
            let is_earlier = |&(&other, &(_, at)): &(&Pause, &(ThreadId, usize))| {
                (at, other.side == Side::Before) < (after, pause.side == Side::Before)
            };
            let earlier = planned.iter().zip(&run.pauses).take_while(is_earlier).count();
            let mut pauses = planned[..earlier].to_vec();
            pauses.push(pause);
            if pauses.len() == 1 || !is_faint {
                let is_within = earlier == planned.len() && after <= interlude.end;
                let promise = if is_new && is_within { Promise::High } else { Promise::Usual };
                self.add(*order, pauses, promise);
            }
        }
    }

    fn add(&mut self, order: usize, pauses: Vec<Pause>, promise: Promise) {
        let count = pauses.len();
        if !self.can_afford(count) || !self.known.insert((order, pauses.clone())) {
            return;
        }
        // Where the budget may not cover them all, a hash spreads it over the whole scene.
        // One plan more or less then changes the place of no other.
        let place = match count {
            0 | 1 => self.known.len() as u64,
            _ => ((promise as u64) << 63) | (hash_of((order, &pauses)) >> 1),
        };
        self.waiting[count].insert(place, Plan { order, pauses, watched: None });
    }

    /// For each number of pauses, how many runs there have been, and how many plans are left.
    pub fn tally(&self) -> impl Iterator<Item = (usize, usize)> {
        self.runs.into_iter().zip(self.waiting.iter().map(BTreeMap::len))
    }

    fn can_afford(&self, pauses: usize) -> bool {
        let budget = match pauses {
            0 => return true,
            1 => Some(&FOR_ONE_PAUSE),
            more => FOR_MORE_PAUSES.get(more - 2),
        };
        !self.is_out_of_threads
            && pauses <= self.most_pauses
            && budget.is_some_and(|&budget| self.spent[pauses] < budget)
    }
}

/// The same in every process.
fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
