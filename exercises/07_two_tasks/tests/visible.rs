//! The visible checks. `cargo test` in this folder runs them on your answer.

use std::future::ready;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use probe::{Gate, check, if_stuck, note, require_eq, spy, wakes};
use two_tasks::run_two;

const SWAPPED: &str = "Return the output of `a`, and then that of `b`. Are the two swapped?";

/// Futures that are ready at once never wake anyone.
#[check(stage = 1, points = 1)]
fn returns_both_outputs() {
    if_stuck(
        "Both futures need only one poll and no wake, and `run_two` did not return. Do you poll \
         both, and look at the outputs, before you sleep?",
    );
    note("call `run_two`");
    let outputs: (u32, u32) = run_two(spy("a", ready(1)).0, spy("b", ready(2)).0);
    require_eq!(outputs, (1, 2), SWAPPED);
}

/// Each waits for the other, so neither can be run to its end first.
#[check(stage = 1, points = 3)]
fn the_two_take_turns() {
    if_stuck(
        "Each future waits for the other, and one never got its first poll. Is one run to its end \
         before the other starts? Poll `b` while `a` is pending.",
    );
    static BEGUN: AtomicBool = AtomicBool::new(false);
    let begin = || {
        if BEGUN.swap(true, SeqCst) {
            if_stuck(
                "One future woke the other during a poll, and `run_two` never returned. Does the \
                 waker in the `Context` set the flag that you test? Are both polled after a wake? \
                 Is the record of it cleared after the polls, or is a lock held during them?",
            );
        }
    };
    let gates =
        ["the gate that `b` waits at", "the gate that `a` waits at", "the last gate for `b`"]
            .map(Gate::new);
    let [ping, pong, bye] = gates.clone();
    let (a, _) = spy("a", async move {
        begin();
        ping.open();
        pong.wait().await;
        bye.open();
        "a"
    });
    let [ping, pong, bye] = gates;
    let (b, _) = spy("b", async move {
        begin();
        ping.wait().await;
        pong.open();
        bye.wait().await;
        "b"
    });
    let outputs: (&str, &str) = run_two(a, b);
    note("both are done");
    require_eq!(outputs, ("a", "b"), SWAPPED);
}

/// With nothing to poll, the thread sleeps until another thread wakes it.
#[check(stage = 2, points = 2, in_turns)]
fn sleeps_while_both_wait() {
    if_stuck(
        "Another thread called the waker, and `run_two` slept on. Does the waker record the wake, \
         and then rouse the thread that called `run_two`?",
    );
    let done = Gate::new("the gate that the other future waits at");
    let (a, _) = spy("a", done.wait());
    let (b, _) = spy("b", async move {
        wakes::once_asleep().await;
        wakes::once_asleep().await;
        done.open();
    });
    run_two(a, b);
}
