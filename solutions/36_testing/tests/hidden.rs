//! The hidden checks run the answer's tests on one channel, with each of its quirks in turn.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::mem;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use batcher::versions::{NextBatch, Queue, given, put_in_place};
use probe::check;
use probe_tokio::suite::{Suite, Version};
use testing::tests;
use tokio::time::{Instant, Sleep, sleep_until};

use self::Quirk::*;

/// The first four keep every promise. All run the same code, so no backtrace tells them apart.
#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    Plain,
    WakesForNothing,
    YieldsBeforeABatch,
    Late,
    Overfull,
    LosesTheRest,
    Early,
    RestartsAtEachItem,
    NoWakeWhenFull,
    NoWakeAtClose,
    KeepsTheFirstWaker,
    LosesItemsWhenCancelled,
    RestartsWhenCancelled,
}

static QUIRK: Mutex<Quirk> = Mutex::new(Plain);

const RIGHT: &[Version] = &[
    || with(Plain),
    || with(WakesForNothing),
    || with(YieldsBeforeABatch),
    || with(Late),
    || put_in_place(given),
];

fn with(quirk: Quirk) {
    *QUIRK.lock().unwrap() = quirk;
    put_in_place(|limit, max_wait| {
        let quirk = *QUIRK.lock().unwrap();
        Arc::new(Quirky { quirk, limit, max_wait, state: Mutex::default() })
    });
}

struct Quirky {
    quirk: Quirk,
    limit: usize,
    max_wait: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Each with the time from which its wait is counted.
    items: VecDeque<(u32, Instant)>,
    is_closed: bool,
    waker: Option<Waker>,
}

/// One call of `next_batch`.
struct Call<'a> {
    queue: &'a Quirky,
    timer: Option<std::pin::Pin<Box<Sleep>>>,
    polls: usize,
    /// How many items it saw as it last returned `Pending`.
    seen: usize,
    has_yielded: bool,
}

impl Quirky {
    fn wake_if(&self, is_due: bool) {
        let waker = self.state.lock().unwrap().waker.clone();
        waker.filter(|_| is_due).into_iter().for_each(Waker::wake);
    }

    fn deadline(&self, items: &VecDeque<(u32, Instant)>) -> Option<Instant> {
        let (_, since) =
            if self.quirk == RestartsAtEachItem { items.back() } else { items.front() }?;
        Some(match self.quirk {
            Early => *since + self.max_wait / 2,
            Late => *since + self.max_wait + Duration::from_millis(2),
            _ => *since + self.max_wait,
        })
    }
}

impl Queue for Quirky {
    fn push(&self, item: u32) {
        let mut state = self.state.lock().unwrap();
        state.items.push_back((item, Instant::now()));
        let count = state.items.len();
        drop(state);
        let is_full = count >= self.limit && self.quirk != NoWakeWhenFull;
        self.wake_if(is_full || (count == 1 && self.limit > 1) || self.quirk == WakesForNothing);
    }

    fn close(&self) {
        self.state.lock().unwrap().is_closed = true;
        self.wake_if(self.quirk != NoWakeAtClose);
    }

    fn next_batch(&self) -> NextBatch<'_> {
        let mut call = Call { queue: self, timer: None, polls: 0, seen: 0, has_yielded: false };
        Box::pin(poll_fn(move |context| call.poll(context)))
    }
}

impl Call<'_> {
    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Option<Vec<u32>>> {
        let Quirky { quirk, limit, .. } = *self.queue;
        let mut state = self.queue.state.lock().unwrap();
        self.polls += 1;
        if quirk != KeepsTheFirstWaker || self.polls == 1 {
            state.waker = Some(context.waker().clone());
        }
        let deadline = self.queue.deadline(&state.items);
        let is_due = deadline.is_some_and(|deadline| deadline <= Instant::now());
        if !(is_due || state.is_closed || state.items.len() >= limit) {
            self.seen = state.items.len();
            self.timer = deadline.map(|deadline| Box::pin(sleep_until(deadline)));
            let has_rung = self.timer.as_mut().is_some_and(|t| t.as_mut().poll(context).is_ready());
            drop(state);
            self.queue.wake_if(has_rung);
            return Poll::Pending;
        }
        if quirk == YieldsBeforeABatch && !mem::replace(&mut self.has_yielded, true) {
            drop(state);
            self.queue.wake_if(true);
            return Poll::Pending;
        }

        self.seen = 0;
        let count = match state.items.len() {
            count if quirk == Overfull => count,
            count if quirk == LosesTheRest && state.is_closed && count < limit => 0,
            count => count.min(limit),
        };
        Poll::Ready((count > 0).then(|| state.items.drain(..count).map(|item| item.0).collect()))
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let mut state = self.queue.state.lock().unwrap();
        state.waker = None;
        match self.queue.quirk {
            LosesItemsWhenCancelled => drop(state.items.drain(..self.seen)),
            RestartsWhenCancelled => {
                state.items.iter_mut().take(self.seen).for_each(|item| item.1 = Instant::now());
            }
            _ => {}
        }
    }
}

#[track_caller]
fn require_catch(faulty: Version, fault: &str) {
    Suite::new(tests::graded(), RIGHT).require_catch(faulty, fault);
}

#[check(guard, seconds = 10)]
fn the_tests_allow_a_wake_for_nothing() {
    Suite::new(tests::graded(), &[|| with(Plain), || with(WakesForNothing)]).require_passes(
        "A test fails on a right version that differs from the given one only in which sends \
         wake the receiver. Does it assert that a send which fills no batch wakes it, or does not?",
    );
}

#[check(guard, seconds = 10)]
fn the_tests_allow_a_yield() {
    Suite::new(tests::graded(), &[|| with(YieldsBeforeABatch)]).require_passes(
        "A test fails on a right version that wakes itself and returns `Pending` once before it \
         is ready. Does it expect `Ready` from a single poll?",
    );
}

#[check(guard, seconds = 10)]
fn the_tests_allow_a_late_timer() {
    Suite::new(tests::graded(), &[|| with(Late)]).require_passes(
        "A test fails on a right version whose timer is a little late, as promise 3 allows. Does \
         it expect an exact time?",
    );
}

#[check(seconds = 10)]
fn they_catch_a_batch_over_the_limit() {
    require_catch(|| with(Overfull), "a batch can have more items than its limit.");
}

#[check(seconds = 10)]
fn they_catch_items_lost_at_the_end() {
    require_catch(|| with(LosesTheRest), "items can be lost when the channel closes.");
}

#[check(stage = 2, seconds = 10)]
fn they_catch_a_batch_that_is_early() {
    require_catch(|| with(Early), "a batch can come before it is full or due.");
}

#[check(points = 2, seconds = 10)]
fn they_catch_a_deadline_that_restarts() {
    require_catch(|| with(RestartsAtEachItem), "other items can keep one waiting for too long.");
}

#[check(stage = 3, points = 2, seconds = 10)]
fn they_catch_a_lost_wake() {
    require_catch(|| with(NoWakeWhenFull), "a waiting receiver is not woken when its batch fills.");
}

#[check(seconds = 10)]
fn they_catch_a_lost_wake_at_the_end() {
    require_catch(
        || with(NoWakeAtClose),
        "a waiting receiver is not woken when the channel closes.",
    );
}

#[check(seconds = 10)]
fn they_catch_a_stale_waker() {
    require_catch(
        || with(KeepsTheFirstWaker),
        "the wake can go to a task that no longer has the future.",
    );
}

#[check(stage = 4, points = 2, seconds = 10)]
fn they_catch_items_lost_by_a_cancellation() {
    require_catch(|| with(LosesItemsWhenCancelled), "a cancelled call can lose items.");
}

#[check(seconds = 10)]
fn they_catch_time_lost_by_a_cancellation() {
    require_catch(|| with(RestartsWhenCancelled), "a cancelled call can make the next batch late.");
}
