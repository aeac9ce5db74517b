//! The hidden checks: one for each rule of the lesson.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::task::Waker;
use std::thread;
use std::time::Duration;

use block_on::block_on;
use probe::threads::until_asleep;
use probe::wakes::{
    Boxed, Events, after_first_poll, from_another_thread, once_asleep, pending_once, undisturbed,
};
use probe::{Gate, check, if_stuck, note, race, require, spy, yield_times};

const SLEPT_ON: &str = "The waker was called, and `block_on` never returned. Can a wake get in \
    between the look at the flag and the sleep, or between that look and the clearing of the flag?";

/// Meets every bound that an answer might add, so that a compile case names that mistake.
fn run(name: &str, future: Boxed) {
    note(format!("call `block_on` on \"{name}\""));
    let () = block_on(spy(name, future).0);
}

/// Like `run`, without the spy, whose locks would order the threads of a scene.
fn run_bare(future: Boxed) {
    let () = block_on(future);
}

#[check(stage = 2, points = 2)]
fn a_wake_never_waits_or_panics() {
    if_stuck(
        "A future called its waker 20,000 times in one poll, and one of those calls did not \
         return. A wake only leaves a note, and never waits. Does `wake` send on a channel that \
         can fill up, or take a lock that is held during the poll?",
    );
    let (sender, wakers) = mpsc::channel();
    let burst = pending_once(move |waker| {
        sender.send(waker.clone()).unwrap();
        note("the future calls its waker 20,000 times");
        (0..20_000).for_each(|_| waker.wake_by_ref());
        if_stuck(
            "The future was woken many times, and `block_on` never returned. Does it count the \
             wakes, or wait for every clone of its waker to go?",
        );
    });
    let () = block_on(burst);
    let waker = wakers.recv().unwrap();
    if_stuck(
        "A wake after `block_on` had returned blocked. A wake never waits. Does `wake` send to, \
         or wait for, a thread that no longer listens?",
    );
    note("`block_on` has returned: call its waker");
    let late = AssertUnwindSafe(|| {
        waker.wake_by_ref();
        waker.wake();
    });
    require!(
        catch_unwind(late).is_ok(),
        "A wake after `block_on` had returned panicked. Wakers may outlive the call. Does `wake` \
         unwrap a `send` or an `upgrade`?"
    );
}

#[check(stage = 2, points = 1, seconds = 10)]
fn it_sleeps_with_no_timer() {
    if_stuck(
        "Another thread called the waker while `block_on` slept, and it slept on. Does each call \
         make a new `Signal`, for its own thread, and keep nothing in a `static`?",
    );
    race::explore(|| {
        let future = async {
            once_asleep().await;
            yield_times(1).await;
            once_asleep().await;
            undisturbed().await;
        };
        race::calmly(|| run("future", Box::pin(future)));
    });
}

#[check(stage = 3, points = 1, in_turns)]
fn a_nested_call_leaves_the_outer_wake_alone() {
    if_stuck(
        "A future called `block_on` itself, and one of the two calls never returned. Can one use \
         up the other's wake, or hold a lock that it needs? Each call needs a flag of its own.",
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

#[check(stage = 3, points = 1, seconds = 10)]
fn a_wake_from_another_thread_may_come_at_any_time() {
    if_stuck(
        "Another thread called the waker during a poll, and `block_on` never returned. Is the flag \
         cleared after the poll, or is a lock held during it?",
    );
    run("future", from_another_thread(Waker::wake));

    if_stuck(SLEPT_ON);
    // The first poll only waits, or also wakes itself, parks the thread, or calls `block_on`.
    let polls: [fn(Boxed) -> Boxed; 4] = [
        |wait| wait,
        |wait| after_first_poll(wait, Box::new(Waker::wake_by_ref)),
        |wait| after_first_poll(wait, Box::new(|_| thread::park_timeout(Duration::ZERO))),
        |wait| after_first_poll(wait, Box::new(|_| run_bare(Box::pin(yield_times(1))))),
    ];
    for poll in polls {
        for wake in [Events::wake, Events::wake_by_ref] {
            race::explore(move || {
                let events = Events::default();
                let future = poll(events.after(1));
                race::two(("block_on", || run_bare(future)), ("wake", || wake(&events)));
            });
        }
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn two_wakes_may_come_at_once() {
    if_stuck(SLEPT_ON);
    // If the future needs only one, the other meets the return. If it needs both, the thread
    // must still be able to sleep and be woken afterwards.
    for needed in [1, 2] {
        race::explore(move || {
            let events = Events::default();
            let wait = events.after(needed);
            let future = async move {
                wait.await;
                if needed == 2 {
                    once_asleep().await;
                }
            };
            race::three(
                ("block_on", || run_bare(Box::pin(future))),
                ("wake", || events.wake()),
                ("wake by ref", || events.wake_by_ref()),
            );
        });
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn each_thread_gets_its_own_wakes() {
    if_stuck(
        "Two threads were in `block_on`, and one slept on after its wake. Does each call make \
         a new `Signal`, and keep nothing in a `static`?",
    );
    race::explore(|| {
        race::calmly(|| {
            let sleepers = ["first", "second"].map(|name| {
                let gate = Gate::new(&format!("the gate that \"{name}\" waits at"));
                let wait = gate.wait();
                let thread = thread::spawn(move || run(name, Box::pin(wait)));
                let _ = until_asleep();
                (gate, thread)
            });
            for (gate, thread) in sleepers.into_iter().rev() {
                gate.open();
                thread.join().unwrap();
            }
        });
    });
    race::explore(|| {
        let (ping, pong) = (Events::default(), Events::default());
        let (pinged, ponged) = (ping.after(1), pong.after(1));
        let asks = after_first_poll(ponged, Box::new(move |_| ping.wake()));
        let answers = Box::pin(async move {
            pinged.await;
            pong.wake();
        });
        race::two(("block_on", || run_bare(asks)), ("another block_on", || run_bare(answers)));
    });
}
