//! A waker that counts its wakes and its live clones.

use std::sync::{Arc, Condvar, Mutex};
use std::task::{Wake, Waker};

use probe_scheduler::quietly;

use crate::os::{Observed, Observer, Vtable};
use crate::race::in_one_step;
use crate::trace::{Lane, WakerId};
use crate::{lock, session};

/// A waker that records what is done with it, and never calls into the answer.
pub struct CountingWaker(Observed<WakerState>);

struct WakerState {
    id: WakerId,
    lane: Lane,
    counts: Mutex<Counts>,
    changed: Condvar,
    on_clone: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

struct Counts {
    wakes: usize,
    clones: usize,
}

impl CountingWaker {
    /// A new waker, whose wakes are traced in the lane `name`.
    pub fn new(name: &str) -> Self {
        Self::in_lane(Lane::shared(name))
    }

    pub(crate) fn in_lane(lane: Lane) -> Self {
        let state = Arc::new(WakerState {
            id: WakerId::next(),
            lane,
            counts: Mutex::new(Counts { wakes: 0, clones: 0 }),
            changed: Condvar::new(),
            on_clone: Mutex::new(None),
        });
        Self(Observed::new(state))
    }

    /// The waker to put in a `Context`.
    pub fn waker(&self) -> &Waker {
        self.0.waker()
    }

    /// How often it, or a clone, has been woken.
    pub fn wakes(&self) -> usize {
        lock(&self.0.observer().counts).wakes
    }

    /// How many clones of it are alive.
    pub fn clones(&self) -> usize {
        lock(&self.0.observer().counts).clones
    }

    /// Runs `hook` in the middle of the next clone. The answer may be holding its own lock.
    #[deprecated = "a race check opens a gap at every step, and not only in a clone"]
    pub fn on_next_clone(&self, hook: impl FnOnce() + Send + 'static) {
        *lock(&self.0.observer().on_clone) = Some(Box::new(hook));
    }

    /// Blocks until there have been more than `seen` wakes. Returns `false` as
    /// soon as that is impossible, because no clone is left.
    #[must_use]
    pub fn wait_for_wake(&self, seen: usize) -> bool {
        let never = "The future returned `Pending` and kept its waker, but never woke it.";
        self.wait_for_wake_or(never, seen)
    }

    /// `never` is the diagnosis if it stays undecided.
    pub(crate) fn wait_for_wake_or(&self, never: &'static str, seen: usize) -> bool {
        session::waiting_for(never, || {
            let undecided = |counts: &mut Counts| counts.wakes <= seen && counts.clones > 0;
            let counts =
                self.0.observer().changed.wait_while(lock(&self.0.observer().counts), undecided);
            counts.is_ok_and(|counts| counts.wakes > seen)
        })
    }

    pub(crate) fn id(&self) -> WakerId {
        self.0.observer().id
    }
}

impl Wake for WakerState {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
        self.drop_waker();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        in_one_step(Arc::as_ptr(self).cast(), || {
            self.lane.woken(self.id);
            lock(&self.counts).wakes += 1;
            self.changed.notify_all();
        });
    }
}

impl Observer for WakerState {
    fn vtable() -> &'static Vtable<Self> {
        static VTABLE: Vtable<WakerState> = Vtable::new();
        &VTABLE
    }

    fn clone_waker(self: &Arc<Self>) -> Arc<Self> {
        in_one_step(Arc::as_ptr(self).cast(), || {
            let hook = lock(&self.on_clone).take();
            hook.into_iter().for_each(|hook| hook());
            self.lane.waker_cloned(self.id);
            lock(&self.counts).clones += 1;
            Arc::clone(self)
        })
    }

    fn drop_waker(self: Arc<Self>) {
        quietly(move || {
            self.lane.clone_released(self.id);
            lock(&self.counts).clones -= 1;
            self.changed.notify_all();
        });
    }
}
