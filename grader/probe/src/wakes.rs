//! Awkward wakes: futures that test an executor.

use std::future::poll_fn;
use std::mem;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::thread;
use std::time::Duration;

use probe_scheduler::quietly;

#[allow(deprecated)]
pub use crate::forced::{answered_at_once, racing};
use crate::race::in_one_step;
use crate::threads::{until_asleep, until_idle, until_idle_watching};
use crate::{Gate, lock, note, require};

/// A poll with no wake is legal. This many of them are a busy loop.
const MOST_IDLE_POLLS: usize = 1_000;

/// For too many polls and for no sleep alike: a quick timer may show either first.
const STAYS_AWAKE: &str = "The thread kept running, in a loop or on a timer, though no future was \
    due a poll. Sleep until a waker is called, with no timeout. If you do, is the record of a wake \
    ever cleared? Is the test of it the right way round?";
const LEFT_ITS_SLEEP: &str = "The thread left its sleep to poll a future that nothing had woken. \
    Does it poll on a timer, even a slow one? It must sleep until a waker is called.";

const POLLED_AFTER_READY: &str = "A future was polled again after it had returned `Ready`.";

/// A boxed future is compiled here, once, and not into the checks on every save.
pub type Boxed = Pin<Box<dyn Future<Output = ()> + Send>>;

/// Events that one future waits for, while the parties of a [`race`](crate::race) scene
/// bring them about.
///
/// The future takes no lock while its waker stays the same, so nothing of the kit's orders
/// the threads on the executor's behalf. Its last waker outlives it, for late wakes.
#[derive(Default)]
pub struct Events(Arc<Source>);

#[derive(Default)]
struct Source {
    events: AtomicUsize,
    polls: AtomicUsize,
    waker: Mutex<Option<Arc<Waker>>>,
}

impl Events {
    /// A future that is ready once there have been `count` events in all.
    /// A poll after that fails the check.
    pub fn after(&self, count: usize) -> Boxed {
        let source = Arc::clone(&self.0);
        let (mut stored, mut finished) = (None::<Arc<Waker>>, false);
        Box::pin(poll_fn(move |context| {
            require!(!finished, POLLED_AFTER_READY);
            quietly(|| source.polls.fetch_add(1, SeqCst));
            if !stored.as_ref().is_some_and(|stored| stored.will_wake(context.waker())) {
                // The waker that this replaces may run the answer's code as it is dropped.
                let _previous = source.with_waker(|slot| {
                    stored = Some(Arc::new(context.waker().clone()));
                    mem::replace(slot, stored.clone())
                });
            }
            finished = source.events.load(SeqCst) >= count;
            if finished { Poll::Ready(()) } else { Poll::Pending }
        }))
    }

    /// Adds an event, and calls `wake` on a clone of the latest poll's waker.
    pub fn wake(&self) {
        self.0.events.fetch_add(1, SeqCst);
        if let Some(waker) = self.0.with_waker(|slot| slot.as_deref().cloned()) {
            waker.wake();
        }
    }

    /// Adds an event, and calls `wake_by_ref` on the latest poll's waker.
    pub fn wake_by_ref(&self) {
        self.0.events.fetch_add(1, SeqCst);
        if let Some(waker) = self.0.with_waker(|slot| slot.clone()) {
            waker.wake_by_ref();
        }
    }

    /// How often its futures have been polled.
    pub fn polls(&self) -> usize {
        quietly(|| self.0.polls.load(SeqCst))
    }
}

impl Source {
    fn with_waker<T>(&self, work: impl FnOnce(&mut Option<Arc<Waker>>) -> T) -> T {
        in_one_step((&raw const self.waker).cast(), || work(&mut lock(&self.waker)))
    }
}

/// Runs `action` at the end of the first poll of `future`, when that poll's result is settled.
pub fn after_first_poll(mut future: Boxed, action: Box<dyn FnOnce(&Waker) + Send>) -> Boxed {
    let mut action = Some(action);
    Box::pin(poll_fn(move |context| {
        let poll = future.as_mut().poll(context);
        if let Some(action) = action.take() {
            action(context.waker());
        }
        poll
    }))
}

/// Runs `action` inside its first poll and returns `Pending`. The second poll
/// is `Ready`, so `action` decides how that poll is asked for.
pub fn pending_once(
    action: impl FnOnce(&Waker) + Send + 'static,
) -> impl Future<Output = ()> + Send + Unpin {
    let mut action = Some(Box::new(action));
    poll_fn(move |context| match action.take() {
        Some(action) => {
            action(context.waker());
            Poll::Pending
        }
        None => Poll::Ready(()),
    })
}

/// Pending once. During that poll, another thread calls `wake` on a clone of the waker, and ends.
pub fn from_another_thread(wake: fn(Waker)) -> Boxed {
    Box::pin(pending_once(move |waker| {
        let waker = waker.clone();
        thread::spawn(move || wake(waker)).join().expect("a wake does not panic");
    }))
}

/// Pending once. It wakes itself and then parks the thread, which uses up the park token.
pub fn before_a_park() -> Boxed {
    Box::pin(pending_once(|waker| {
        waker.wake_by_ref();
        note("the future parks the thread, which uses up the token");
        thread::park_timeout(Duration::ZERO);
    }))
}

/// Pending until the executor has gone to sleep, and then woken by another
/// thread. Fails the check if the executor spins or runs on a timer instead.
///
/// It waits in [`until_idle`], so only one of these may be pending at a time.
/// In a [`race`](crate::race) scene, no timer is too slow for it.
pub fn once_asleep() -> Boxed {
    let mut polls = 0;
    let count = move || {
        polls += 1;
        require!(polls <= MOST_IDLE_POLLS, STAYS_AWAKE);
    };
    watched(Box::new(count), Box::new(|| require!(until_idle(), STAYS_AWAKE)))
}

/// Pending until the executor has slept for a while, and fails the check if it
/// is polled during that sleep. Nothing else may wake its task meanwhile.
///
/// On threads that run freely, [`until_idle`] lets one stir now and then, so a slow
/// timer gets past [`once_asleep`]. If it leads to a poll, it does not get past this.
pub fn undisturbed() -> Boxed {
    static HAS_WATCHED: AtomicBool = AtomicBool::new(false);
    let asleep = Arc::new(AtomicBool::new(false));
    let seen_asleep = Arc::clone(&asleep);
    let watch = move || {
        seen_asleep.store(until_asleep(), SeqCst);
        let _ = until_idle_watching(&HAS_WATCHED);
        seen_asleep.store(false, SeqCst);
    };
    watched(Box::new(move || require!(!asleep.load(SeqCst), LEFT_ITS_SLEEP)), Box::new(watch))
}

/// Its first poll starts `watch` on another thread, and it is ready once that is over.
fn watched(mut before_poll: Box<dyn FnMut() + Send>, watch: Box<dyn FnOnce() + Send>) -> Boxed {
    let gate = Gate::new("the way for the future to finish");
    let mut wait = gate.wait();
    let mut unstarted = Some((gate, watch));
    Box::pin(poll_fn(move |context| {
        before_poll();
        let poll = Pin::new(&mut wait).poll(context);
        if let Some((gate, watch)) = unstarted.take() {
            thread::spawn(move || {
                watch();
                gate.open();
            });
        }
        poll
    }))
}
