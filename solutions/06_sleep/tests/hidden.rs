//! The hidden checks: one for each rule of the lesson.

use std::task::Poll;
use std::thread;
use std::time::{Duration, Instant};

use probe::threads::{started_during, until_asleep};
use probe::{Task, check, fail, if_stuck, note, race, require};
use sleep::{busy_sleep, sleep};

use crate::visible::support::{HOUR, POLL_WAITS, READY_EARLY, both};

const AN_HOUR_EARLY: &str = "`Sleep` was ready an hour early. Does every poll compare the clock \
    with its own deadline?";
const SHORT: Duration = Duration::from_millis(10);
const BRIEF: Duration = Duration::from_millis(2);
/// Longer than any thread of a scene is held up.
const MINUTE: Duration = Duration::from_secs(60);

/// Polls once, and lets a thread that the poll started run as far as it can.
fn first_poll_waits(task: &mut Task<'_, ()>) -> bool {
    let is_pending = task.poll().is_pending();
    if is_pending {
        let _ = until_asleep();
    }
    is_pending
}

/// Waits for the wake and finishes. The waking thread goes first, so that only
/// the race checks see what it does after the wake.
fn finish_after_the_wake(task: &mut Task<'_, ()>) {
    task.wait_for_wake();
    let _ = until_asleep();
    task.finish();
}

#[check(stage = 1, points = 1)]
fn busy_sleep_asks_again_on_every_poll() {
    note("make a sleep of an hour");
    let mut task = Task::new("busy_sleep", busy_sleep(HOUR));
    for _ in 0..20 {
        require!(
            task.poll_with_new_waker().is_pending(),
            "`BusySleep` was ready an hour early. Does every poll compare the clock with the \
             deadline?"
        );
        require!(
            task.was_woken(),
            "`BusySleep` returned `Pending` without asking for another poll. Wake the waker of \
             this poll before you return."
        );
    }
}

#[check(stage = 2, points = 1, in_turns)]
fn a_zero_sleep_finishes() {
    for mut task in both(Duration::ZERO) {
        if task.poll().is_pending() {
            finish_after_the_wake(&mut task);
        }
    }
}

#[check(stage = 2, points = 1, seconds = 4, in_turns)]
fn the_deadline_counts_from_the_call() {
    let late = "A sleep that was first polled late still took its whole duration from that poll. \
                Do you work out the deadline when the function is called? Does the thread sleep \
                only for what is left?";
    if_stuck(
        "A sleep that was first polled late never finished. Does its thread sleep for just what is \
         left, even if that is nothing? A wake that comes a little early is not followed by \
         another.",
    );
    // A sleep may be pending just after its deadline, if a wake follows. So the
    // evidence is that it finishes sooner than a whole duration after that poll.
    for (index, quarters_gone) in [(0, 4), (1, 4), (1, 2)] {
        let counted_from_the_call = (0..7).any(|doublings| {
            let duration = SHORT * (1 << doublings);
            let called = Instant::now();
            let task = &mut both(duration)[index];
            thread::sleep(duration * quarters_gone / 4);
            note(format!("{:?} have passed since the call", called.elapsed()));
            let mut first_poll = Instant::now();
            let pending = task.poll().is_pending();
            // A nap that ran past the deadline says nothing about a poll before it.
            let overslept = quarters_gone < 4 && called.elapsed() >= duration;
            if pending {
                task.wait_for_wake();
                // As in `finish_after_the_wake`, but an early wake gets no time to come true.
                if index == 1 && called.elapsed() >= duration {
                    let before = Instant::now();
                    let _ = until_asleep();
                    // Where that wait is a nap, the time is not the answer's.
                    first_poll += before.elapsed();
                }
                task.finish();
            }
            first_poll.elapsed() < duration && (!overslept || doublings == 6)
        });
        require!(counted_from_the_call, late);
    }
}

#[check(stage = 3, points = 1)]
fn extra_polls_do_not_end_it_early() {
    let early = "It was ready before its deadline. A poll does not mean that the time is up: \
                 look at the clock on every poll.";
    for mut task in both(HOUR) {
        require!(first_poll_waits(&mut task), early);
        for _ in 0..50 {
            require!(task.poll_with_new_waker().is_pending(), early);
        }
        std::mem::forget(task);
    }
    // Fractions of a millisecond, which a rounded duration would lose.
    for duration in [900, 2_900].map(Duration::from_micros) {
        for index in 0..2 {
            let start = Instant::now();
            let task = &mut both(duration)[index];
            while task.poll().is_pending() {
                thread::sleep(Duration::from_micros(50));
            }
            require!(
                start.elapsed() >= duration,
                "It was ready just before its deadline. Is the time rounded to milliseconds? \
                 Compare with the clock on every poll."
            );
        }
    }
}

#[check(stage = 3, points = 2, in_turns)]
fn wakes_the_latest_waker() {
    const LONGEST: Duration = Duration::from_millis(1280);
    // On a busy machine the polls may come after the deadline, and a longer sleep is tried.
    for duration in (0..8).rev().map(|halvings| LONGEST / (1 << halvings)) {
        note(format!("make a sleep of {duration:?}"));
        let mut task = Task::new("sleep", sleep(duration));
        // Where the wait for its thread is a nap, that can outlast any sleep.
        let waits = match duration {
            LONGEST => task.poll().is_pending(),
            _ => first_poll_waits(&mut task),
        };
        if waits && (0..2).all(|_| task.poll_with_new_waker().is_pending()) {
            // Let the deadline pass, so that the trace shows where the wake went.
            note("wait until the deadline has passed");
            thread::sleep(duration);
            let _ = until_asleep();
            return finish_after_the_wake(&mut task);
        }
    }
    fail!(READY_EARLY);
}

#[check(stage = 3, points = 1)]
fn starts_at_most_one_thread() {
    let started = started_during(|| {
        note("make a sleep of an hour");
        let mut task = Task::new("sleep", sleep(HOUR));
        require!(first_poll_waits(&mut task), AN_HOUR_EARLY);
        for _ in 0..10 {
            require!(task.poll_with_new_waker().is_pending(), AN_HOUR_EARLY);
            require!(task.poll().is_pending(), AN_HOUR_EARLY);
        }
        std::mem::forget(task);
    });
    require!(
        started <= 1,
        "One `Sleep` started several threads. Start one, and on later polls only replace its \
         waker.",
        "21 polls started {started} threads"
    );
}

#[check(stage = 3, points = 1)]
fn sleeps_keep_their_own_deadlines() {
    note("make a sleep of an hour");
    let mut long = Task::new("long", sleep(HOUR));
    require!(long.poll().is_pending(), AN_HOUR_EARLY);
    let _ = until_asleep();
    let mut short = [1, 2].map(|n| Task::new(&format!("short {n}"), sleep(SHORT * n / 2)));
    let pending = short.each_mut().map(|task| task.poll().is_pending());
    if_stuck(
        "A short sleep never ended while a longer one was waiting. Do they share a thread or a \
         lock? Each has its own deadline.",
    );
    for (task, _) in short.iter_mut().zip(pending).filter(|&(_, pending)| pending) {
        finish_after_the_wake(task);
    }
    if_stuck(POLL_WAITS);
    require!(
        long.poll().is_pending(),
        "A long sleep ended along with a shorter one. Do they share a flag or a deadline, in a \
         `static`?"
    );
    std::mem::forget(long);
}

#[check(stage = 3, points = 2)]
fn sleep_sends_no_early_wake() {
    let early = "`Sleep` woke its task before the deadline. Does a later poll call the waker, or \
                 does the thread round its time down, or wake for another sleep's deadline?";
    note("make a sleep of an hour");
    let mut long = Task::new("long", sleep(HOUR));
    for _ in 0..3 {
        require!(long.poll_with_new_waker().is_pending(), AN_HOUR_EARLY);
        let _ = until_asleep();
        require!(!long.was_woken(), early);
    }

    let duration = Duration::from_micros(20_900);
    let start = Instant::now();
    note(format!("make a sleep of {duration:?}"));
    let mut short = Task::new("short", sleep(duration));
    if short.poll().is_pending() {
        short.wait_for_wake();
    }
    require!(start.elapsed() >= duration && !long.was_woken(), early);
    require!(long.waker().wakes() == 0, early);
    std::mem::forget(long);

    // On a busy machine the fraction may be gone before the thread has read it.
    for fraction in (0..7).map(|doublings| SHORT * (1 << doublings)) {
        let start = Instant::now();
        note(format!("make a sleep of an hour and {fraction:?}"));
        let mut task = Task::new("long", sleep(HOUR + fraction));
        require!(task.poll().is_pending(), AN_HOUR_EARLY);
        let _ = until_asleep();
        let in_time = start.elapsed() < fraction;
        thread::sleep(fraction);
        let _ = until_asleep();
        require!(
            !task.was_woken(),
            "A sleep of just over an hour woke its task almost at once. Do you lose the whole \
             seconds, as `subsec_millis` and `subsec_nanos` do?"
        );
        std::mem::forget(task);
        if in_time {
            break;
        }
    }
}

const NOT_WOKEN: &str = "A poll returned `Pending`, the deadline passed, and nobody woke that \
    poll's waker. Can the deadline pass between the poll's look and its storing of the waker? Or \
    can the wake come before the record that the time is up?";

/// Polls a new sleep `polls` times unasked, and from then on only after a wake.
fn await_a_brief_sleep(polls: usize, poll: fn(&mut Task<'static, ()>) -> Poll<()>) {
    let start = Instant::now();
    let mut task = Task::new("sleep", sleep(BRIEF));
    let mut is_ready = (0..polls).any(|_| poll(&mut task).is_ready());
    while !is_ready {
        task.wait_for_wake();
        require!(
            start.elapsed() >= BRIEF,
            "`Sleep` woke its task before the deadline. Does the thread sleep first, for all the \
             time that is left? Does `poll` itself call the waker?"
        );
        is_ready = task.poll().is_ready();
    }
    require!(start.elapsed() >= BRIEF, READY_EARLY);
    require!(
        start.elapsed() < MINUTE,
        "A short sleep ended only long after its deadline. Can its thread miss it, and sleep \
         until some later deadline?"
    );
}

#[check(stage = 3, points = 1, seconds = 10)]
fn the_deadline_may_pass_in_the_middle_of_a_poll() {
    if_stuck(NOT_WOKEN);
    race::explore(|| await_a_brief_sleep(2, Task::poll));
    race::explore(|| await_a_brief_sleep(3, Task::poll_with_new_waker));
    // Until the answer has a thread, it takes one of ours to let time pass.
    let time_passes = ("time passes", || thread::sleep(BRIEF * 2));
    race::explore(move || {
        race::two(("poll", || await_a_brief_sleep(1, Task::poll)), time_passes);
    });
    race::explore(move || {
        let mut task = Task::new("busy_sleep", busy_sleep(BRIEF));
        let (poll, ()) = race::two(("poll", || task.poll()), time_passes);
        require!(
            poll.is_ready() || task.was_woken(),
            "`BusySleep` returned `Pending` without asking for another poll. Does it look at the \
             clock twice?"
        );
    });
}

#[check(stage = 3, points = 1, seconds = 10)]
fn sleeps_may_come_and_go_at_any_time() {
    if_stuck(
        "A sleep never ended, or a call never returned, while another sleep began, ended or was \
         dropped. Can a thread miss news that comes just as it goes to sleep, or ends?",
    );
    let await_one = || await_a_brief_sleep(1, Task::poll);
    race::explore(move || (0..2).for_each(|_| await_one()));
    race::explore(move || {
        race::two(("await a sleep", await_one), ("await another", await_one));
    });
    // One is dropped while its thread is going to sleep, or as its deadline passes.
    for duration in [HOUR, BRIEF] {
        race::explore_briefly(move || {
            let start = Instant::now();
            let mut dropped = Task::new("dropped", sleep(duration));
            let _ = dropped.poll();
            drop(dropped);
            require!(
                start.elapsed() < MINUTE,
                "A poll or a drop waited for the deadline. Does the drop join a thread that can \
                 miss the news of it?"
            );
            await_one();
        });
    }
    // One is dropped, or polled again, just as it falls due, and the next in line must not suffer.
    for is_dropped in [true, false] {
        race::explore(move || {
            let (mut due, mut next) =
                (Task::new("due", sleep(BRIEF)), Task::new("next", sleep(HOUR)));
            let (first, ..) = race::calmly(|| (due.poll(), next.poll(), until_asleep()));
            thread::sleep(BRIEF * 2);
            if first.is_pending() && !is_dropped {
                let _ = due.poll_with_new_waker();
            }
            drop(due);
            let _ = until_asleep();
            require!(
                !next.was_woken(),
                "One sleep fell due, and another was woken an hour early. Can the first be taken \
                 away between a look at it and its wake?"
            );
        });
    }
    race::explore(move || {
        note("make a sleep of an hour");
        let mut long = Task::new("long", sleep(HOUR));
        let (poll, ()) =
            race::two(("poll a long sleep", || long.poll()), ("await a short one", await_one));
        require!(
            poll.is_pending() && !long.was_woken(),
            "A long sleep was woken, or ended, early. Does it share a waker or a flag with the \
             short one?"
        );
    });
}
