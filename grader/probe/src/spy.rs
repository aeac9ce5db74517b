//! Watching a future that the answer, or tokio, polls.

use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Wake, Waker};

use crate::os::{Observed, Observer, Vtable};
use crate::trace::{Lane, WakerId};
use crate::{lock, require};

/// Wraps `future` so that its polls, wakes and drop are counted, and traced in
/// the lane `name`. A poll after `Ready` fails the check.
pub fn spy<F: Future>(name: &str, future: F) -> (Spied<F>, Spy) {
    let spied = Spied::in_lane(Lane::single(name), future);
    let spy = spied.watcher.spy.clone();
    (spied, spy)
}

/// Gives `future` the lane `name` in a trace. This is for demos: see `cargo xtask run --trace`.
pub fn traced<F: Future>(name: &str, future: F) -> Spied<F> {
    Spied::in_lane(Lane::single(name), future)
}

/// Traces the body of a check, for as long as it waits in the answer.
pub fn as_the_check<F: Future>(body: F) -> Spied<F> {
    Spied::in_lane(Lane::scaffold("check"), body)
}

/// The future that [`spy`] makes. It is always `Unpin`.
pub struct Spied<F> {
    future: Pin<Box<F>>,
    watcher: Watcher,
}

/// What has happened to a [`Spied`] future so far.
#[derive(Clone, Default)]
pub struct Spy(Arc<Mutex<Seen>>);

#[derive(Default)]
struct Seen {
    polls: usize,
    finished: bool,
    dropped: bool,
}

impl Spy {
    /// How many polls have begun.
    pub fn polls(&self) -> usize {
        lock(&self.0).polls
    }

    /// Whether a poll has returned `Ready`.
    pub fn finished(&self) -> bool {
        lock(&self.0).finished
    }

    /// Whether the future has been dropped.
    pub fn dropped(&self) -> bool {
        lock(&self.0).dropped
    }
}

impl<F> Spied<F> {
    fn in_lane(lane: Lane, future: F) -> Self {
        let watcher = Watcher { lane, spy: Spy::default(), latest: None };
        Self { future: Box::pin(future), watcher }
    }
}

impl<F: Future> Future for Spied<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let Self { future, watcher } = self.get_mut();
        let mut output = Poll::Pending;
        watcher.poll(context.waker(), &mut |context| {
            future.as_mut().poll(context).map(|value| output = Poll::Ready(value))
        });
        output
    }
}

struct Watcher {
    lane: Lane,
    spy: Spy,
    latest: Option<LatestWaker>,
}

/// Recognises the waker of the previous poll without keeping it alive, which
/// would make a task that owns this future own itself.
struct LatestWaker {
    addresses: [usize; 2],
    id: WakerId,
    relay: Weak<Relay>,
}

impl Watcher {
    fn poll(&mut self, waker: &Waker, poll: &mut dyn FnMut(&mut Context<'_>) -> Poll<()>) {
        lock(&self.spy.0).polls += 1;
        let finished = self.spy.finished();
        let relay = Observed::new(self.relay_to(waker));
        let result = self.lane.poll(relay.observer().id, &mut || {
            require!(
                !finished,
                "A future was polled again after it had returned `Ready`. Keep its output, and \
                 leave it alone from then on."
            );
            poll(&mut Context::from_waker(relay.waker()))
        });
        lock(&self.spy.0).finished = result.is_ready();
    }

    fn relay_to(&mut self, waker: &Waker) -> Arc<Relay> {
        let addresses = [waker.data().addr(), std::ptr::from_ref(waker.vtable()).addr()];
        let same = self.latest.take().filter(|latest| latest.addresses == addresses);
        let id = same.as_ref().map_or_else(WakerId::next, |latest| latest.id);
        let relay = same.and_then(|latest| latest.relay.upgrade()).unwrap_or_else(|| {
            Arc::new(Relay { lane: self.lane.clone(), id, target: waker.clone() })
        });
        self.latest = Some(LatestWaker { addresses, id, relay: Arc::downgrade(&relay) });
        relay
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.lane.dropped();
        lock(&self.spy.0).dropped = true;
    }
}

/// Traces a wake on its way to the real waker.
struct Relay {
    lane: Lane,
    id: WakerId,
    target: Waker,
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.lane.woken(self.id);
        self.lane.clone_released(self.id);
        match Arc::try_unwrap(self) {
            Ok(last) => last.target.wake(),
            Err(shared) => shared.target.wake_by_ref(),
        }
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.lane.woken(self.id);
        self.target.wake_by_ref();
    }
}

impl Observer for Relay {
    fn vtable() -> &'static Vtable<Self> {
        static VTABLE: Vtable<Relay> = Vtable::new();
        &VTABLE
    }

    fn clone_waker(self: &Arc<Self>) -> Arc<Self> {
        self.lane.waker_cloned(self.id);
        Arc::clone(self)
    }

    fn drop_waker(self: Arc<Self>) {
        self.lane.clone_released(self.id);
    }
}
