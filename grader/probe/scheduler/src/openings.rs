//! Where in a run a pause could change the outcome: just before a step that another
//! thread later conflicts with, so that the two change places.

use std::sync::atomic::Ordering::{Relaxed, Release};

use rustc_hash::FxHashMap;

use crate::run::{CLOCK, NOWHERE, Op, Pause, Side, Step, ThreadId};
use crate::unseen;

/// Of a thread's visits to one address, a pause is tried at this many first and last ones.
const VISITS_TRIED: usize = 24;

/// A place where a pause could change the outcome.
pub(crate) struct Opening {
    pub pause: Pause,
    /// How many steps of the run come before it.
    pub after: usize,
    /// It only reorders two counts, which seldom matters.
    pub is_faint: bool,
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

pub(crate) fn openings(steps: &[Step]) -> Vec<Opening> {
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
