//! Running a plan again, to see where in the source its steps are taken.

use std::collections::{HashMap, HashSet};

use crate::run::{NOWHERE, Op, Plan, Run, Step, ThreadId};

/// Each backtrace takes a while to read.
const MOST_WATCHED: usize = 160;
/// How many steps on each side of a pause are watched, shared or not.
const AROUND_A_PAUSE: usize = 6;
/// How many on each side say what the race is about. Taking a lock is three.
const CONTESTED_STEPS: usize = 3;

/// Something that a replay showed of one thread.
pub struct Sight {
    /// Tells the run's threads apart.
    pub thread: usize,
    /// Whether that is the one that runs the scene.
    pub is_the_scenes: bool,
    /// The thread's name, if it is a party.
    pub party: Option<&'static str>,
    /// What it did.
    pub deed: Deed,
    /// Whether it is at something that a paused thread uses close to its pause.
    pub is_contested: bool,
    /// Where it was, as `std` prints that.
    pub backtrace: String,
}

/// What a thread was seen to do.
#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    /// An ordinary step.
    Took(Op),
    /// A store that another thread went on to miss.
    StoredUnseen,
    /// The load that missed it.
    LoadedOld,
    /// It was held up.
    Paused,
}

impl Run {
    /// The same plan, with its output shown and the steps that may matter watched.
    pub fn replay(&self) -> Plan {
        let mut visitors: HashMap<usize, HashSet<ThreadId>> = HashMap::new();
        for step in &self.steps {
            visitors.entry(step.address).or_default().insert(step.thread);
        }
        let landmarks: Vec<_> =
            self.interludes().flat_map(|steps| [steps.start, steps.end]).collect();
        let contested = self.contested();

        let mut nearest = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            let Some(distance) = landmarks.iter().map(|at| at.abs_diff(index)).min() else { break };
            let is_shared = step.address != NOWHERE && visitors[&step.address].len() > 1;
            // The story begins near the first pause, so a long set-up must not use up the watch.
            let is_past_a_pause = landmarks.iter().any(|&at| at <= index);
            if is_past_a_pause && contested.contains(&step.address) {
                nearest.push((distance.min(AROUND_A_PAUSE), index));
            } else if is_shared
                || distance <= AROUND_A_PAUSE
                || matches!(step.op, Op::Signal | Op::Wait)
            {
                nearest.push((distance, index));
            }
        }
        nearest.sort_unstable();
        let near = nearest.iter().take(MOST_WATCHED).map(|(_, index)| index);
        let steps = near.chain(&self.stale).chain(&self.unseen);
        let mut watched: Vec<_> = steps.map(|&index| self.steps[index].spot).collect();
        watched.sort_unstable();
        Plan { watched: Some(watched), ..self.plan.clone() }
    }

    /// The addresses of the steps on either side of each pause.
    fn contested(&self) -> HashSet<usize> {
        let mut addresses = HashSet::new();
        for &(thread, at) in &self.pauses {
            let is_own = |step: &&Step| step.thread == thread && step.address != NOWHERE;
            let before = self.steps[..at].iter().rev().filter(is_own).take(CONTESTED_STEPS);
            let after = self.steps[at..].iter().filter(is_own).take(CONTESTED_STEPS);
            addresses.extend(before.chain(after).map(|step| step.address));
        }
        addresses
    }

    /// What a replay showed, in order.
    pub fn sights(&self) -> Vec<Sight> {
        let first_pause = self.pauses.first().map_or(0, |&(_, after)| after);
        let (mut sights, contested) = (Vec::new(), self.contested());
        for sighting in &self.sightings {
            let (index, step) = (sighting.step, self.steps[sighting.step]);
            let is_look_at_it = |other: &Step| {
                (other.op, other.address) == (Op::Load, step.address) && other.thread != step.thread
            };
            let deed = match step.op {
                _ if self.stale.contains(&index) => Deed::LoadedOld,
                _ if self.unseen == Some(index) && !self.stale.is_empty() => Deed::StoredUnseen,
                // A count that somebody looks at is more than bookkeeping.
                Op::Count if self.steps[first_pause..].iter().any(is_look_at_it) => {
                    Deed::Took(Op::Update)
                }
                op => Deed::Took(op),
            };
            let (party, backtrace) = (sighting.party, sighting.backtrace.to_string());
            let is_contested = contested.contains(&step.address);
            sights.push((
                index + 1,
                Sight {
                    thread: step.thread,
                    is_the_scenes: step.thread == self.first_thread,
                    party,
                    deed,
                    is_contested,
                    backtrace,
                },
            ));
        }
        for &(thread, after) in &self.pauses {
            let mut own = sights.iter().filter(|(_, sight)| sight.thread == thread);
            let party = own.find_map(|(_, sight)| sight.party);
            sights.push((
                after,
                Sight {
                    thread,
                    is_the_scenes: thread == self.first_thread,
                    party,
                    deed: Deed::Paused,
                    is_contested: true,
                    backtrace: String::new(),
                },
            ));
        }
        sights.sort_by_key(|&(steps_taken, _)| steps_taken);
        sights.into_iter().map(|(_, sight)| sight).collect()
    }
}
