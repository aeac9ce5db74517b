//! Watching a future that the answer, or tokio, polls.

use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll, Wake, Waker};

use crate::trace::{Lane, WakerId};
use crate::{lock, require};

/// Wraps `future` so that its polls, wakes and drop are counted, and traced in
/// the lane `name`. A poll after `Ready` fails the check.
pub fn spy<F: Future>(name: &str, future: F) -> (Spied<F>, Spy) {
    let spy = Spy::default();
    let watcher = Watcher { lane: Lane::new(name), spy: spy.clone(), latest: None };
    (Spied { future: Box::pin(future), watcher }, spy)
}

/// Gives `future` the lane `name` in a trace. This is for demos: see `cargo xtask run --trace`.
pub fn traced<F: Future>(name: &str, future: F) -> Spied<F> {
    spy(name, future).0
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
        let relay = self.relay_to(waker);
        let id = relay.id;
        let waker = Waker::from(relay);
        let result = self.lane.poll(id, || {
            require!(
                !finished,
                "A future was polled again after it had returned `Ready`. Keep its output, and \
                 leave it alone from then on."
            );
            poll(&mut Context::from_waker(&waker))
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
