//! Which runs to try.
//!
//! First come the plain runs, one for each order of the parties. Each run then
//! suggests more: pause a thread just before a step that another thread later
//! conflicts with, so that the two change places. Plans with fewer pauses go
//! first, so a failure comes with the simplest story that there is.
//!
//! Every limit here is a count, so no machine's speed changes what is tried.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher as _, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::atomic::Ordering::{Relaxed, Release};

use rustc_hash::FxHashMap;

use crate::run::{CLOCK, NOWHERE, Op, Pause, Plan, Run, Side, Step, ThreadId};
use crate::unseen;

/// Setting a run up costs about as much as this many steps.
const COST_OF_A_RUN: usize = 1_000;
/// What a scene may cost for plans of one pause. Only an answer that spins for long gets there.
const FOR_ONE_PAUSE: usize = 10_000_000;
/// What it may cost on top, for each further number of pauses.
const FOR_MORE_PAUSES: [usize; 2] = [400_000, 60_000];
const DEPTHS: usize = 2 + FOR_MORE_PAUSES.len();
/// Of a thread's visits to one address, a pause is tried at this many first and last ones.
const VISITS_TRIED: usize = 24;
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

/// A place where a pause could change the outcome.
struct Opening {
    pause: Pause,
    /// How many steps of the run come before it.
    after: usize,
    /// It only reorders two counts, which seldom matters.
    is_faint: bool,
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
                self.add(
                    *order,
                    pauses,
                    if is_new && is_within { Promise::High } else { Promise::Usual },
                );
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

impl Opening {
    fn at(steps: &[Step], index: usize, side: Side) -> Self {
        let pause = Pause { spot: steps[index].spot, side, unseen: None };
        Self { pause, after: index + usize::from(side == Side::After), is_faint: false }
    }
}

/// Who does what at one address, from some step on.
#[derive(Default)]
struct Later {
    /// Each thread that comes there, with the kinds of its steps.
    visits: Vec<(ThreadId, Op)>,
}

impl Later {
    fn rivals(&self, step: &Step) -> impl Iterator<Item = Op> {
        let conflicts = |&&(thread, op): &&(ThreadId, Op)| {
            thread != step.thread && step.address != NOWHERE && (op.writes() || step.op.writes())
        };
        self.visits.iter().filter(conflicts).map(|&(_, op)| op)
    }
}

fn openings(steps: &[Step]) -> Vec<Opening> {
    let mut later: FxHashMap<usize, Later> = FxHashMap::default();
    let (mut found, is_idling) = (Vec::new(), in_the_middle_of_idling(steps));
    for (index, step) in steps.iter().enumerate().rev() {
        let at_address = later.entry(step.address).or_default();
        let pause = |at: usize, side| Opening::at(steps, at, side);
        let follows_on = index > 0 && steps[index - 1].thread == step.thread;
        let opening = match step.op {
            _ if !step.has_rival || is_idling[index] => None,
            Op::Resume => Some(pause(index, Side::After)),
            // By the time of the call, `std` has done the part that can come too late.
            Op::Signal | Op::Wait => follows_on.then(|| pause(index - 1, Side::After)),
            _ => at_address.rivals(step).next().map(|_| pause(index, Side::Before)),
        };
        let is_faint = step.op == Op::Count && at_address.rivals(step).all(|op| op == Op::Count);
        let opening = opening.filter(|_| !(is_faint && is_bookkeeping(step)));
        found.extend(opening.map(|opening| (step, Opening { is_faint, ..opening })));

        if !at_address.visits.contains(&(step.thread, step.op)) {
            at_address.visits.push((step.thread, step.op));
        }
    }
    found.reverse();
    let mut openings = without_the_middle_of_loops(found);

    for store in 0..steps.len() {
        if let Some(loads) = unseen::overtaken_by(&steps[store..]) {
            let mut opening = Opening::at(steps, store + loads, Side::After);
            opening.pause.unseen = Some(loads);
            openings.push(opening);
        }
    }
    openings
}

/// The clone of an `Arc`, or a drop that leaves others. Where no thread looks at the
/// count, their order makes no difference.
fn is_bookkeeping(count: &Step) -> bool {
    count.ordering == Relaxed || (count.ordering == Release && count.found > 2)
}

/// A thread that looks for work, yields and looks again does the same in each round, so only
/// the first rounds and the last are worth a pause.
fn in_the_middle_of_idling(steps: &[Step]) -> Vec<bool> {
    let mut is_idling = vec![false; steps.len()];
    let is_a_yield = |step: &Step| (step.op, step.address) == (Op::Load, NOWHERE);
    let mut start = 0;
    for turn in steps.chunk_by(|step, next| step.thread == next.thread && next.op != Op::Resume) {
        let yields: Vec<_> = (0..turn.len()).filter(|&at| is_a_yield(&turn[at])).collect();
        if let [_, second, .., last_but_one, _] = yields[..] {
            is_idling[start + second..start + last_but_one].fill(true);
        }
        start += turn.len();
    }
    is_idling
}

fn without_the_middle_of_loops(found: Vec<(&Step, Opening)>) -> Vec<Opening> {
    // For each thread and address: the visits so far, and those in all.
    let mut visits: FxHashMap<(ThreadId, usize), (usize, usize)> = FxHashMap::default();
    for (step, _) in &found {
        visits.entry((step.thread, step.address)).or_default().1 += 1;
    }
    let near_an_end = |(step, opening): (&Step, Opening)| {
        let (so_far, in_all) = visits.get_mut(&(step.thread, step.address))?;
        *so_far += 1;
        let most = if step.address == CLOCK { VISITS_TRIED / 4 } else { VISITS_TRIED };
        (*so_far <= most || *in_all - *so_far < most).then_some(opening)
    };
    found.into_iter().filter_map(near_an_end).collect()
}
