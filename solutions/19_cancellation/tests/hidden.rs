//! The hidden checks: every way in which a booking or a task's owner can end.

use std::future::pending;
use std::panic::{AssertUnwindSafe, resume_unwind};

use cancellation::{AbortOnDrop, book, with_heartbeat};
use futures::FutureExt;
use futures::future::BoxFuture;
use probe::{Gate, Log, Task, check, if_stuck, note, race, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{ms, on_time, timed};
use tokio::task::JoinError;
use tokio::time::{sleep, timeout};

use crate::visible::support::{Customer, endless, office, settle};

/// What became of the seat.
fn endings(log: &Log) -> Vec<String> {
    let mut entries = log.entries();
    entries.retain(|entry| entry.starts_with("sell") || entry.starts_with("release"));
    entries
}

#[check(stage = 1, points = 2)]
async fn a_drop_at_any_await_releases_the_seat() {
    for polls in 1..20 {
        let (office, log) = office(Customer::Accepts);
        let mut task = Task::new("book", book(office));
        for _ in 0..polls {
            if task.poll().is_ready() {
                return;
            }
            sleep(ms(10)).await;
        }
        require!(
            endings(&log).is_empty(),
            "The seat should stay held while the booking is in progress. Is the guard bound to \
             `_`, or used up before the last await?"
        );
        drop(task);
        require_eq!(
            endings(&log),
            vec!["release 12".to_owned()],
            "The booking was dropped at one of its awaits, and should have released the seat \
             once. One guard must cover them all."
        );
    }
}

#[check(stage = 1, points = 3)]
async fn a_drop_before_the_first_poll_releases_the_seat() {
    let (office, log) = office(Customer::Accepts);
    note("call `book`, and drop its future with no poll");
    drop(Task::new("book", book(office)));
    require_eq!(
        endings(&log),
        vec!["release 12".to_owned()],
        "The future was dropped before its first poll, and should have released the seat once. \
         Is the guard built inside the block, which never ran? Build it where you hold the seat, \
         and move it in.",
    );
}

#[check(stage = 1, points = 1)]
async fn a_panic_releases_the_seat() {
    let (office, log) = office(Customer::Panics);
    let _ = AssertUnwindSafe(book(office)).catch_unwind().await;
    require_eq!(
        endings(&log),
        vec!["release 12".to_owned()],
        "A step panicked, and the seat should have been released once. A guard's `Drop` runs then \
         too. Does yours skip the release in a panic, or is it disarmed before the customer has \
         decided?"
    );
}

#[check(stage = 2, points = 1)]
async fn the_wrapper_gives_the_tasks_result() {
    if_stuck(
        "The task ended, and whoever awaited the wrapper was never woken, or never got its \
         result. Does each poll reach the handle itself?",
    );
    let job = |fails: bool| -> BoxFuture<'static, ()> {
        Box::pin(async move {
            sleep(ms(10)).await;
            if fails {
                note("the task panics");
                resume_unwind(Box::new("a faulty job"));
            }
        })
    };
    let result: Result<(), JoinError> = timed("wrapper", AbortOnDrop::spawn(job(false))).await.0;
    require!(
        result.is_ok(),
        "Awaiting the wrapper should give the task's output. Does `poll` pass on what the handle \
         gives? Is the task aborted before the wrapper is dropped?"
    );
    let result: Result<(), JoinError> = AbortOnDrop::spawn(job(true)).await;
    require!(
        result.is_err_and(|error| error.is_panic()),
        "A panic in the task should come back as its `JoinError`. Does `poll` pass the handle's \
         result on as it is?"
    );
}

#[check(stage = 2, points = 1)]
async fn the_wrapper_aborts_whenever_it_is_dropped() {
    let (job, seen) = endless();
    note("call `AbortOnDrop::spawn`, and drop the wrapper at once");
    drop(AbortOnDrop::spawn(job));
    settle().await;
    require!(
        seen.dropped(),
        "The wrapper was dropped before the task had started, and the task lives on. Does its \
         `Drop` call `abort`? Dropping a `JoinHandle` only detaches the task."
    );

    let (job, seen) = endless();
    let _ = timeout(ms(5), AbortOnDrop::spawn(job)).await;
    note("a timeout has dropped the wrapper");
    settle().await;
    require!(
        seen.dropped(),
        "The wrapper was dropped while it was being awaited, and the task lives on. Does `Drop` \
         abort, whether or not there has been a poll?"
    );
}

#[check(stage = 2, points = 1, seconds = 10)]
fn the_task_may_end_in_the_middle_of_a_poll() {
    if_stuck(
        "The task ended on another thread, and whoever awaited the wrapper was left waiting. Can \
         it end between a poll's look at the task and its storing of the waker?",
    );
    scene::explore_deeply(Tasks::Together, || {
        let gate = Gate::new("the way for the job to end");
        let job: BoxFuture<'static, ()> = Box::pin(gate.wait());
        let mut wrapper = Task::new("wrapper", settled(|| AbortOnDrop::spawn(job)));
        require!(
            wrapper.poll().is_pending(),
            "The wrapper was ready before its task had ended. Does `poll` return what the handle \
             returns?"
        );
        let (result, ()): (Result<(), JoinError>, ()) =
            race::two(("await", || finish(&mut wrapper)), ("end the job", || gate.open()));
        require!(
            result.is_ok(),
            "Awaiting the wrapper should give the task's output. Does `poll` pass on what the \
             handle gives? Is the task aborted before the wrapper is dropped?"
        );
    });
}

fn work(millis: u64) -> BoxFuture<'static, u8> {
    Box::pin(async move {
        sleep(ms(millis)).await;
        note("`work` ends");
        7
    })
}

#[check(stage = 3, points = 1, guard)]
async fn the_heartbeat_lasts_as_long_as_the_work() {
    if_stuck(
        "`with_heartbeat` never returned, though `work` takes only a moment. Does it wait for \
         the heartbeat to end?",
    );
    let (job, seen) = endless();
    let midway = async {
        sleep(ms(5)).await;
        require!(
            seen.polls() > 0 && !seen.dropped(),
            "The heartbeat was not running during the work. Is its guard bound to `_`, or to \
             nothing? Then it is dropped at once: give it a name."
        );
    };
    note("call `with_heartbeat`, with 10 ms of work");
    let (output, ()): (u8, ()) = tokio::join!(with_heartbeat(job, work(10)), midway);
    settle().await;
    require!(
        output == 7 && seen.dropped(),
        "When `work` ends, stop the heartbeat and return the output. Is the guard dropped when \
         the function returns?"
    );

    let short: BoxFuture<'static, ()> = Box::pin(async {
        require!(
            tokio::task::try_id().is_some(),
            "The heartbeat should be a task of its own, so that it beats whatever its owner is \
             doing. Is it spawned, and not joined or selected with the work?"
        );
    });
    let (output, took) = timed("owner", with_heartbeat(short, work(10))).await;
    require!(
        output == 7 && on_time(took, ms(10)),
        "The work should go on when the heartbeat ends first. Are the two raced in a `select!`? \
         Only `work` need be awaited."
    );

    let faulty: BoxFuture<'static, ()> = Box::pin(async {
        note("the heartbeat panics");
        resume_unwind(Box::new("no pulse"))
    });
    require!(
        matches!(AssertUnwindSafe(with_heartbeat(faulty, work(10))).catch_unwind().await, Ok(7)),
        "The heartbeat panicked, and took the work with it. Do you unwrap its task's result?"
    );
}

#[check(stage = 3, points = 1)]
async fn the_heartbeat_stops_with_its_owner() {
    for polls in 0..8 {
        let (job, seen) = endless();
        let mut owner = Task::new("owner", with_heartbeat(job, work(2)));
        for _ in 0..polls {
            if owner.poll().is_ready() {
                break;
            }
            settle().await;
        }
        drop(owner);
        settle().await;
        require!(
            seen.dropped(),
            "`with_heartbeat` was dropped before its first poll or at one of its awaits, and its \
             task runs on. Did a guard hold the task just then? Build the guard in the step that \
             spawns the task, and keep it to the end.",
            "it was dropped after {polls} polls"
        );
    }

    let (job, seen) = endless();
    let faulty: BoxFuture<'static, u8> = Box::pin(async {
        note("`work` panics");
        resume_unwind(Box::new("faulty work"))
    });
    let _ = AssertUnwindSafe(with_heartbeat(job, faulty)).catch_unwind().await;
    settle().await;
    require!(seen.dropped(), "`work` panicked, and the heartbeat runs on. Abort it from a guard.");
}

/// The owner is the wrapper, or `with_heartbeat`, which is dropped or whose work ends.
#[check(stage = 3, points = 1, seconds = 10)]
fn the_owner_may_go_as_its_task_starts() {
    if_stuck(
        "The owner has gone, and its task on another thread was never dropped. Is the task \
         aborted? Can it miss that while it is starting, or is being polled?",
    );
    for work_ends in [None, Some(false), Some(true)] {
        scene::explore(Tasks::Together, move || {
            let (alive, dropped) = tokio::sync::oneshot::channel::<()>();
            let job: BoxFuture<'static, ()> = Box::pin(async move {
                let _alive = alive;
                pending().await
            });
            let done = Gate::new("the way for the work to end");
            let work: BoxFuture<'static, u8> = done.wait().map(|()| 7).boxed();
            let mut owner = match work_ends {
                None => Task::new("wrapper", AbortOnDrop::spawn(job).map(drop)),
                Some(_) => Task::new("owner", with_heartbeat(job, work).map(drop)),
            };
            require!(
                owner.poll().is_pending(),
                "The owner was ready with its work unfinished. Does it await the work?"
            );
            let go = || {
                if work_ends == Some(true) {
                    done.open();
                    finish(&mut owner);
                }
                drop(owner);
            };
            scene::beside_the_tasks("end the owner", go);
            let _ = finish(&mut Task::new("watch", dropped));
        });
    }
}
