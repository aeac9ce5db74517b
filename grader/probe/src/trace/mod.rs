//! The record of polls, wakes and drops that `cargo xtask trace` draws.
//!
//! A run for a verdict keeps its last few steps. A *detailed* run, which the grader
//! orders for a trace, also follows each waker's clones and finds each step's line.

mod followed;
mod journal;
mod site;
mod telling;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::task::Poll;
use std::thread;

use probe_scheduler::quietly;

pub use self::followed::Followed;
use self::journal::Happening;
pub use self::journal::is_detailed;
pub(crate) use self::journal::{Detail, keep, restart};
pub(crate) use self::telling::steps;

thread_local! {
    static RUNNING: RefCell<Option<Lane>> = const { RefCell::new(None) };
    static THIS_THREAD: Lane = Lane::of_this_thread();
}

/// One column of the timeline. Clones are the same lane.
#[derive(Clone)]
pub(crate) struct Lane(Arc<(String, Kind)>);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Whoever goes by its name.
    Shared,
    /// One future or thread. Others of the same name are told apart by a number.
    Single,
    /// A future of the check's own, which is of interest only while it waits in the answer.
    Scaffold,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct WakerId(u32);

/// Adds a line of the check's own to the trace, such as "send 5".
pub fn note(text: impl Into<String>) {
    quietly(Lane::current).note(text);
}

/// If the lane `name` has just sent wakes, puts their cause before them and returns true.
pub fn note_cause(name: &str, text: String) -> bool {
    journal::add_before_wakes(&Lane::shared(name), text)
}

/// Runs `work`, and traces the wakes and notes that it causes as coming from `name`.
pub fn acting_as<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let undo = act_as(name);
    let result = work();
    undo();
    result
}

/// Makes `name` the one who acts on this thread, and gives what undoes that.
pub fn act_as(name: &str) -> impl FnOnce() + Send + use<> {
    let outer = RUNNING.replace(Some(Lane::shared(name)));
    move || RUNNING.set(outer)
}

impl WakerId {
    pub(crate) fn next() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(quietly(|| NEXT.fetch_add(1, Ordering::Relaxed)))
    }
}

impl Lane {
    pub(crate) fn shared(name: &str) -> Self {
        Self(Arc::new((name.into(), Kind::Shared)))
    }

    pub(crate) fn single(name: &str) -> Self {
        Self(Arc::new((name.into(), Kind::Single)))
    }

    pub(crate) fn scaffold(name: &str) -> Self {
        Self(Arc::new((name.into(), Kind::Scaffold)))
    }

    fn of_this_thread() -> Self {
        match thread::current().name() {
            Some(name) if name.starts_with("tokio-") => Self::single("worker"),
            name => Self::single(name.unwrap_or("thread")),
        }
    }

    /// Whoever is running on this thread.
    fn current() -> Self {
        let running = RUNNING.try_with(|lane| lane.borrow().clone()).ok().flatten();
        let thread = || THIS_THREAD.try_with(Self::clone).ok();
        running.or_else(thread).unwrap_or_else(|| Self::shared("thread"))
    }

    fn name(&self) -> &str {
        &self.0.0
    }

    fn kind(&self) -> Kind {
        self.0.1
    }

    fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn poll(&self, waker: WakerId, poll: &mut dyn FnMut() -> Poll<()>) -> Poll<()> {
        let outer = self.enter_poll(waker);
        let result = site::poll_in_its_lane(poll);
        self.leave_poll(outer, result);
        result
    }

    fn enter_poll(&self, waker: WakerId) -> Option<Self> {
        quietly(|| {
            let outer = RUNNING.replace(Some(self.clone()));
            let thread = THIS_THREAD.try_with(Self::clone).ok().filter(|_| outer.is_none());
            journal::add(self, Happening::Poll { waker, thread });
            outer
        })
    }

    fn leave_poll(&self, outer: Option<Self>, result: Poll<()>) {
        quietly(|| RUNNING.set(outer));
        journal::add(self, if result.is_ready() { Happening::Ready } else { Happening::Pending });
    }

    pub(crate) fn woken(&self, waker: WakerId) {
        journal::add(self, Happening::Wake { waker, from: quietly(Self::current) });
    }

    pub(crate) fn waker_cloned(&self, waker: WakerId) {
        journal::add(self, Happening::Clone(waker));
    }

    pub(crate) fn clone_released(&self, waker: WakerId) {
        journal::add(self, Happening::Release(waker));
    }

    pub(crate) fn dropped(&self) {
        journal::add(self, Happening::Drop);
    }

    fn note(&self, text: impl Into<String>) {
        journal::add(self, Happening::Note(text.into()));
    }
}
