//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::time::{Duration, Instant};

use probe::threads::until_asleep;
use probe::{Task, check, if_stuck, note, require};
use sleep::{busy_sleep, sleep};
use support::{HOUR, POLL_WAITS, READY_EARLY, both};

const SHORT: Duration = Duration::from_millis(10);

/// The executor polls only after a wake, so `BusySleep` has to keep asking.
#[check(stage = 1, points = 2)]
fn busy_sleep_finishes_after_its_deadline() {
    let start = Instant::now();
    note(format!("make a sleep of {SHORT:?}"));
    let mut task = Task::new("busy_sleep", busy_sleep(SHORT));
    let () = task.finish();
    note(format!("{} polls", task.polls()));
    require!(
        start.elapsed() >= SHORT,
        "`BusySleep` was ready before its deadline. Is the deadline the time of the call plus the \
         duration, and is the comparison the right way round?"
    );
}

/// Other tasks need the thread, so `poll` returns at once, however long the wait.
#[check(stage = 2, points = 1)]
fn poll_returns_without_waiting() {
    let early = "A sleep of an hour was ready on its first poll. Is the comparison with the clock \
                 the right way round? Does `poll` return `Pending` once it has started the \
                 thread?";
    require!(Task::new("busy_sleep", busy_sleep(HOUR)).poll().is_pending(), early);
    note("make a sleep of an hour");
    let mut task = Task::new("sleep", sleep(HOUR));
    require!(task.poll().is_pending(), early);
    require!(
        until_asleep(),
        "A sleep of an hour was pending, and a thread kept running. Does the timer thread spin, \
         looking at the clock in a loop? Have it call `thread::sleep` for the time that is left."
    );
    // Dropping it is a matter for another check.
    std::mem::forget(task);
}

/// Here the executor's thread really sleeps, until the waker is called.
#[check(stage = 2, points = 2, in_turns)]
fn sleep_finishes_after_its_deadline() {
    let start = Instant::now();
    note(format!("make a sleep of {SHORT:?}"));
    let mut task = Task::new("sleep", sleep(SHORT));
    if task.poll().is_pending() {
        task.wait_for_wake();
        require!(
            start.elapsed() >= SHORT,
            "`Sleep` woke its task before the deadline. Does `poll` call the waker itself, or is \
             the time rounded down? Leave the wake to a thread that sleeps for all of the time \
             that is left."
        );
        // A poll that overtakes the waking thread is a matter for another check.
        let _ = until_asleep();
        let () = task.finish();
    }
    note(format!("{} polls", task.polls()));
    require!(start.elapsed() >= SHORT, READY_EARLY);
}

/// A task that waits for two things is polled when either one wakes it, and may give up on both.
#[check(stage = 3, points = 1)]
fn neither_a_later_poll_nor_a_drop_waits() {
    for mut task in both(HOUR) {
        if_stuck(POLL_WAITS);
        for _ in 0..2 {
            require!(
                task.poll_with_new_waker().is_pending(),
                "A sleep was ready an hour early. A poll does not mean that the time is up: look \
                 at the clock on every poll."
            );
            let _ = until_asleep();
        }
        if_stuck(
            "Dropping a pending sleep did not return. Does the drop wait for the deadline, or join \
             a thread that does?",
        );
        note("drop the pending sleep");
        drop(task);
    }
    drop(both(HOUR));
}
