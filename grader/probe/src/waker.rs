//! A waker that counts its wakes and its live clones.

use std::sync::{Arc, Condvar, Mutex};
use std::task::Waker;

use crate::os::Observer;
use crate::trace::{Lane, WakerId};
use crate::{lock, os, session};

/// A waker that records what is done with it, and never calls into the answer.
pub struct CountingWaker {
    state: Arc<WakerState>,
    waker: Waker,
}

struct WakerState {
    id: WakerId,
    lane: Lane,
    counts: Mutex<Counts>,
    changed: Condvar,
    on_clone: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

struct Counts {
    wakes: usize,
    /// Includes the one waker that `CountingWaker` holds itself.
    live: usize,
}

impl CountingWaker {
    /// A new waker, whose wakes are traced in the lane `name`.
    pub fn new(name: &str) -> Self {
        Self::in_lane(Lane::new(name))
    }

    pub(crate) fn in_lane(lane: Lane) -> Self {
        let state = Arc::new(WakerState {
            id: WakerId::next(),
            lane,
            counts: Mutex::new(Counts { wakes: 0, live: 1 }),
            changed: Condvar::new(),
            on_clone: Mutex::new(None),
        });
        Self { waker: os::observed_waker(state.clone()), state }
    }

    /// The waker to put in a `Context`.
    pub fn waker(&self) -> &Waker {
        &self.waker
    }

    /// How often it, or a clone, has been woken.
    pub fn wakes(&self) -> usize {
        lock(&self.state.counts).wakes
    }

    /// How many clones of it are alive.
    pub fn clones(&self) -> usize {
        lock(&self.state.counts).live - 1
    }

    /// Runs `hook` in the middle of the next clone. The answer may be holding its own lock.
    #[deprecated = "a race check opens a gap at every step, and not only in a clone"]
    pub fn on_next_clone(&self, hook: impl FnOnce() + Send + 'static) {
        *lock(&self.state.on_clone) = Some(Box::new(hook));
    }

    /// Blocks until there have been more than `seen` wakes. Returns `false` as
    /// soon as that is impossible, because no clone is left.
    #[must_use]
    pub fn wait_for_wake(&self, seen: usize) -> bool {
        let never = "The future returned `Pending` and kept its waker, but never woke it.";
        session::waiting_for(never, || {
            let undecided = |counts: &mut Counts| counts.wakes <= seen && counts.live > 1;
            let counts = self.state.changed.wait_while(lock(&self.state.counts), undecided);
            counts.is_ok_and(|counts| counts.wakes > seen)
        })
    }

    pub(crate) fn id(&self) -> WakerId {
        self.state.id
    }
}

impl Observer for WakerState {
    fn cloned(&self) {
        let hook = lock(&self.on_clone).take();
        hook.into_iter().for_each(|hook| hook());
        lock(&self.counts).live += 1;
    }

    fn woken(&self) {
        self.lane.woken(self.id);
        lock(&self.counts).wakes += 1;
        self.changed.notify_all();
    }

    fn released(&self) {
        lock(&self.counts).live -= 1;
        self.changed.notify_all();
    }
}
