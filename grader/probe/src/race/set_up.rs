//! Shortening the waits of a scene's set-up, where threads run freely.
//!
//! A wait for the other threads takes a long nap, which leaves time for few runs. But no pause
//! has changed the set-up, so they come to rest after as many steps as in an earlier run.

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use probe_scheduler::tally;

use crate::{link, lock};

const NAP: Duration = Duration::from_micros(300);
const MOST_NAPS: usize = 8;

static RESTS: Mutex<Vec<Rest>> = Mutex::new(Vec::new());
static NEXT_WAIT: Mutex<Option<Wait>> = Mutex::new(None);

/// One of the waits of a run's set-up.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    number: usize,
    steps_before_the_run: usize,
}

/// How far a run had come when one of its waits was over.
#[derive(PartialEq)]
struct Rest {
    wait: usize,
    steps: usize,
}

pub(super) fn begin_a_scene() {
    lock(&RESTS).clear();
}

pub(super) fn begin() {
    // Under `cargo test`, hardly anything is a step, so their count shows nothing.
    *lock(&NEXT_WAIT) =
        link::to_grader().map(|_| Wait { number: 0, steps_before_the_run: tally::steps() });
}

/// From here on, one run may differ from another.
pub(super) fn end() {
    *lock(&NEXT_WAIT) = None;
}

impl Wait {
    /// Nothing outside a set-up.
    pub fn begin() -> Option<Self> {
        let mut next = lock(&NEXT_WAIT);
        let wait = (*next)?;
        next.replace(Self { number: wait.number + 1, ..wait })
    }

    /// Whether the threads soon stand still where they have rested before.
    pub fn ends_as_before(self) -> bool {
        (0..MOST_NAPS).any(|_| {
            let before = self.rest();
            thread::sleep(NAP);
            before == self.rest() && lock(&RESTS).contains(&before)
        })
    }

    /// Call it once a long nap has shown the threads to be at rest.
    pub fn has_ended(self) {
        lock(&RESTS).push(self.rest());
    }

    fn rest(self) -> Rest {
        Rest { wait: self.number, steps: tally::steps() - self.steps_before_the_run }
    }
}
