//! The hidden checks: one for each rule of the lesson.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use block_on::block_on;
use probe::threads::until_asleep;
use probe::wakes::{once_asleep, pending_once, racing, undisturbed};
use probe::{Gate, check, if_stuck, require, spy, yield_times};

/// Meets every bound that an answer might add, so that a compile case names that mistake.
fn run(name: &str, future: Pin<Box<dyn Future<Output = ()> + Send>>) {
    let () = block_on(spy(name, future).0);
}

#[check(points = 2)]
fn a_wake_from_another_thread_may_come_at_any_time() {
    if_stuck(
        "Another thread called the waker during a poll, and the wake was lost or could not get \
         through. Clear the flag before the poll, never after, and hold no lock while you poll.",
    );
    let during_the_poll = pending_once(|waker| {
        let waker = waker.clone();
        thread::spawn(move || waker.wake()).join().unwrap();
    });
    run("future", Box::pin(during_the_poll));
    if_stuck("Another thread called the waker while `block_on` slept, and it slept on.");
    // A slow timer is caught by the first. A fast one may never be seen asleep,
    // which the first excuses and the second does not.
    run("future", Box::pin(undisturbed()));
    run("future", Box::pin(once_asleep()));
    if_stuck(
        "A wake came just as `block_on` was going to sleep, and was lost. Set the flag first and \
         rouse the thread second. With a `Condvar`, set and test the flag under its lock.",
    );
    run("future", Box::pin(racing(300)));
}

#[check(points = 2)]
fn the_future_may_park_the_thread() {
    if_stuck(
        "The future parked the thread after a wake, and the wake was lost. Anything on this \
         thread can use up the park token. Keep a flag of your own next to it.",
    );
    let parks = pending_once(|waker| {
        waker.wake_by_ref();
        thread::park_timeout(Duration::ZERO);
    });
    run("future", Box::pin(parks));
}

#[check(points = 2)]
fn a_nested_call_leaves_the_outer_wake_alone() {
    if_stuck(
        "A nested `block_on` used up the outer one's wake. Each call needs a flag of its own.",
    );
    let wakes_then_nests = pending_once(|waker| {
        waker.wake_by_ref();
        run("inner", Box::pin(yield_times(2)));
    });
    run("outer", Box::pin(wakes_then_nests));
    let woken_by_the_inner = pending_once(|waker| {
        let outer = waker.clone();
        let inner = async {
            outer.wake();
            once_asleep().await;
        };
        run("inner", Box::pin(inner));
    });
    run("outer", Box::pin(woken_by_the_inner));
}

#[check(points = 1)]
fn each_thread_gets_its_own_wakes() {
    if_stuck(
        "Two threads were in `block_on`, and a wake did not reach the right one. Make a new \
         `Signal` in each call, and keep nothing in a `static`.",
    );
    let sleepers = ["first", "second"].map(|name| {
        let gate = Gate::new(name);
        let wait = gate.wait();
        let thread = thread::spawn(move || run(name, Box::pin(wait)));
        let _ = until_asleep();
        (gate, thread)
    });
    for (gate, thread) in sleepers.into_iter().rev() {
        gate.open();
        thread.join().unwrap();
    }
}

#[check(points = 2)]
fn a_wake_never_waits_or_panics() {
    if_stuck(
        "A burst of wakes got stuck, or `block_on` waited for a clone of its waker. A wake only \
         leaves a note, and never waits.",
    );
    let (sender, wakers) = mpsc::channel();
    let burst = pending_once(move |waker| {
        sender.send(waker.clone()).unwrap();
        (0..20_000).for_each(|_| waker.wake_by_ref());
    });
    let () = block_on(burst);
    let waker = wakers.recv().unwrap();
    let late = AssertUnwindSafe(|| {
        waker.wake_by_ref();
        waker.wake();
    });
    require!(
        catch_unwind(late).is_ok(),
        "A wake after `block_on` had returned panicked. Wakers may outlive the call."
    );
}
