//! A future polled by hand, and the strict executor built on that.

use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::trace::Lane;
use crate::waker::CountingWaker;
use crate::{fail, require, session};

/// A future that has woken itself this often in a row is taken to be spinning.
const MOST_POLLS_IN_A_ROW: usize = 10_000;

const POLL_NEVER_RETURNED: &str = "A call to `poll` did not return. Does it sleep, loop, or wait \
    for a lock that is never released? A future that cannot finish yet must return `Pending`.";
const SPINS: &str = "The future wakes itself on every poll, though nothing has changed. That is a \
    busy loop run through the executor: hand the waker to whatever the future is waiting for.";
const NO_WAKER: &str = "The future returned `Pending`, and nothing will wake it: it neither woke \
    the waker nor kept a clone of it.";
const STALE_WAKER: &str = "The future returned `Pending` with only the waker of an earlier poll. \
    It may have moved to another task since, so store the waker of every poll.";
const NEW_WAKER_UNUSED: &str = "The future returned `Pending` and kept its waker, but never woke \
    it. An earlier poll had another waker: is that one woken instead, having been read too soon?";

/// Runs `future` to its end on the strict executor: see [`Task::finish`].
#[track_caller]
pub fn block_on<T>(future: impl IntoFuture<Output = T>) -> T {
    Task::new("task", future).finish()
}

/// A future that the check polls by hand. Dropping the task drops the future.
pub struct Task<'a, T> {
    // Boxed as `dyn`, so that checks compile one copy for each output type.
    future: Pin<Box<dyn Future<Output = T> + 'a>>,
    history: History,
}

struct History {
    lane: Lane,
    waker: CountingWaker,
    /// Each earlier waker, with its wakes at the time it was replaced.
    replaced: Vec<(CountingWaker, usize)>,
    wakes_before_poll: usize,
    polls: usize,
    finished: bool,
}

impl<'a, T> Task<'a, T> {
    /// Wraps `future` without polling it. `name` heads its lane in the trace.
    pub fn new(name: &str, future: impl IntoFuture<Output = T, IntoFuture: 'a>) -> Self {
        Self { future: Box::pin(future.into_future()), history: History::new(name) }
    }

    /// Polls once, whether or not the task was woken.
    pub fn poll(&mut self) -> Poll<T> {
        let mut output = Poll::Pending;
        self.history.poll(&mut |context| {
            self.future.as_mut().poll(context).map(|value| output = Poll::Ready(value))
        });
        output
    }

    /// Polls once with a new waker, as if the future had moved to another task.
    pub fn poll_with_new_waker(&mut self) -> Poll<T> {
        self.replace_waker();
        self.poll()
    }

    /// Makes a new waker for the polls from now on.
    pub fn replace_waker(&mut self) -> &CountingWaker {
        self.history.replace_waker();
        self.waker()
    }

    /// Polls once, and again for as long as the future wakes itself.
    ///
    /// Prefer this to [`poll`](Self::poll) before you require `Ready`: a right
    /// answer may yield where the reference loops.
    #[track_caller]
    pub fn run_until_stalled(&mut self) -> Poll<T> {
        for _ in 0..MOST_POLLS_IN_A_ROW {
            let poll = self.poll();
            if poll.is_ready() || !self.was_woken() {
                return poll;
            }
        }
        fail!(SPINS)
    }

    /// The strict executor: polls once, and then only after a wake, until the
    /// future is ready. A future that nothing can wake fails the check at once.
    #[track_caller]
    pub fn finish(&mut self) -> T {
        loop {
            if let Poll::Ready(output) = self.poll() {
                return output;
            }
            self.wait_for_wake();
        }
    }

    /// Blocks until the latest poll's waker is woken, and fails the check if
    /// it never can be.
    #[track_caller]
    pub fn wait_for_wake(&self) {
        self.history.wait_for_wake();
    }

    /// Whether the latest poll's waker has been woken since that poll began.
    pub fn was_woken(&self) -> bool {
        self.history.waker.wakes() > self.history.wakes_before_poll
    }

    /// Whether the latest poll's waker has been woken, or is kept for later.
    pub fn can_be_woken(&self) -> bool {
        // In this order: another thread may wake and drop its clone in between.
        self.history.waker.clones() > 0 || self.was_woken()
    }

    /// The waker that the next [`poll`](Self::poll) uses.
    pub fn waker(&self) -> &CountingWaker {
        &self.history.waker
    }

    /// How often the future has been polled.
    pub fn polls(&self) -> usize {
        self.history.polls
    }
}

impl History {
    fn new(name: &str) -> Self {
        let lane = Lane::single(name);
        Self {
            waker: CountingWaker::in_lane(lane.clone()),
            lane,
            replaced: Vec::new(),
            wakes_before_poll: 0,
            polls: 0,
            finished: false,
        }
    }

    fn poll(&mut self, poll: &mut dyn FnMut(&mut Context<'_>) -> Poll<()>) {
        require!(!self.finished, "The future was ready sooner than it should have been.");
        self.polls += 1;
        self.wakes_before_poll = self.waker.wakes();
        let mut context = Context::from_waker(self.waker.waker());
        let result = session::waiting_for(POLL_NEVER_RETURNED, || {
            self.lane.poll(self.waker.id(), &mut || poll(&mut context))
        });
        self.finished = result.is_ready();
    }

    fn replace_waker(&mut self) {
        let old = mem::replace(&mut self.waker, CountingWaker::in_lane(self.lane.clone()));
        let wakes = old.wakes();
        self.replaced.push((old, wakes));
        self.wakes_before_poll = 0;
    }

    #[track_caller]
    fn wait_for_wake(&self) {
        let is_woken = match self.replaced[..] {
            [] => self.waker.wait_for_wake(self.wakes_before_poll),
            _ => self.waker.wait_for_wake_or(NEW_WAKER_UNUSED, self.wakes_before_poll),
        };
        if !is_woken {
            let in_use =
                |(old, wakes): &(CountingWaker, _)| old.clones() > 0 || old.wakes() > *wakes;
            fail!(if self.replaced.iter().any(in_use) { STALE_WAKER } else { NO_WAKER });
        }
    }
}

impl Drop for History {
    fn drop(&mut self) {
        self.lane.dropped();
    }
}
