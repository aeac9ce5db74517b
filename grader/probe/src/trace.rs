//! The record of polls, wakes and drops that `cargo xtask trace` draws.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::task::Poll;

use probe_scheduler::quietly;

use crate::lock;
use crate::protocol::{Event, Step};

/// Only the latest steps are kept, as those lead up to a failure.
const KEPT_STEPS: usize = 400;

static STEPS: Mutex<Steps> = Mutex::new(Steps { latest: VecDeque::new(), forgotten: 0 });

thread_local! {
    static RUNNING: RefCell<Option<Lane>> = const { RefCell::new(None) };
}

struct Steps {
    latest: VecDeque<(Lane, Event)>,
    forgotten: u64,
}

/// One column of the timeline.
#[derive(Clone)]
pub(crate) struct Lane(Arc<str>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct WakerId(u32);

/// Adds a line of the check's own to the trace, such as "send 5".
pub fn note(text: impl Into<String>) {
    Lane::current().note(text);
}

/// Runs `work`, and traces the wakes and notes that it causes as coming from `name`.
pub fn acting_as<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let outer = RUNNING.replace(Some(Lane::new(name)));
    let result = work();
    RUNNING.set(outer);
    result
}

impl WakerId {
    pub(crate) fn next() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(quietly(|| NEXT.fetch_add(1, Ordering::Relaxed)))
    }
}

impl Lane {
    pub(crate) fn new(name: &str) -> Self {
        Self(name.into())
    }

    /// Whoever is running on this thread.
    fn current() -> Self {
        let running = RUNNING.try_with(|lane| lane.borrow().clone()).ok().flatten();
        running.unwrap_or_else(|| Self::new("another thread"))
    }

    pub(crate) fn poll<T>(&self, waker: WakerId, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        let outer = self.enter_poll(waker);
        let result = poll();
        self.leave_poll(outer, result.is_ready());
        result
    }

    fn enter_poll(&self, waker: WakerId) -> Option<Self> {
        self.record(Event::Poll { waker: waker.0 });
        quietly(|| RUNNING.replace(Some(self.clone())))
    }

    fn leave_poll(&self, outer: Option<Self>, ready: bool) {
        quietly(|| RUNNING.set(outer));
        self.record(if ready { Event::Ready } else { Event::Pending });
    }

    pub(crate) fn woken(&self, waker: WakerId) {
        self.record(Event::Wake { waker: waker.0, from: Self::current().0 });
    }

    pub(crate) fn dropped(&self) {
        self.record(Event::Drop);
    }

    pub(crate) fn note(&self, text: impl Into<String>) {
        self.record(Event::Note(text.into()));
    }

    fn record(&self, event: Event) {
        quietly(|| {
            let mut steps = lock(&STEPS);
            if steps.latest.len() == KEPT_STEPS {
                steps.latest.pop_front();
                steps.forgotten += 1;
            }
            steps.latest.push_back((self.clone(), event));
        });
    }
}

/// Forgets the steps so far.
pub(crate) fn restart() {
    *lock(&STEPS) = Steps { latest: VecDeque::new(), forgotten: 0 };
}

pub(crate) fn steps() -> Vec<Step> {
    let steps = lock(&STEPS);
    let numbered = (steps.forgotten + 1..).zip(steps.latest.iter().cloned());
    numbered.map(|(number, (Lane(lane), event))| Step { number, lane, event }).collect()
}
