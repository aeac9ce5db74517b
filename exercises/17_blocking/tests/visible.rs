//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::task::Poll;
use std::{fs, thread};

use blocking::{load_banner, wait_until_up};
use probe::threads::until_asleep;
use probe::{Gate, Log, Task, check, if_stuck, note, require, require_eq, spy};
use probe_tokio::{PoolPlug, ms, real_time, spawn, with_one_blocking_thread};
use support::{NOT_ITS_VERDICT, Scratch, check_password};

/// The heartbeat is due in the middle of each pause.
#[check(stage = 1, points = 3)]
async fn the_heartbeat_goes_on_during_a_pause() {
    let log = Log::new();
    let beats = log.clone();
    spawn(async move {
        tokio::time::sleep(ms(10)).await;
        loop {
            beats.push("heartbeat");
            tokio::time::sleep(ms(20)).await;
        }
    });
    let is_up = || {
        log.push("`is_up` is called");
        false
    };
    if_stuck("`wait_until_up` never finished. Does a pause block the thread? Await tokio's sleep.");
    spy("wait_until_up", wait_until_up(is_up, 3, ms(20))).0.await;
    require!(
        log.contains("heartbeat"),
        "The heartbeat stopped: no pause passed on tokio's clock. Is a sleep made and never \
         awaited? Or is the pause a `thread::sleep`? That holds whichever thread it is on, and \
         tokio knows nothing of it. Await tokio's sleep, so that other tasks can run."
    );
    log.require(
        &["`is_up` is called", "heartbeat", "`is_up` is called", "heartbeat", "`is_up` is called"],
        "Pause once between two calls, and not before the first or after the last. Is the test \
         round the sleep still `attempt > 0`?",
    );
}

/// The starter passes this. A repair must not change what the code does.
#[check(stage = 2, points = 1, guard, in_turns)]
fn the_banner_is_still_trimmed() {
    let file = Scratch::new("trimmed.tmp", b"\n Welcome\nback \n");
    real_time(async {
        note("call `load_banner` on a file with spaces round its text");
        let banner: Option<String> = load_banner(file.0).await.ok();
        require_eq!(
            banner.as_deref(),
            Some("Welcome\nback"),
            "`load_banner` should return the file's text, trimmed. Is the `trim` still there?"
        );
    });
}

/// The pool and the runtime's thread take turns, and the file says whose turn it is.
#[check(stage = 2, points = 2, in_turns)]
fn the_banner_is_read_on_the_blocking_pool() {
    if_stuck(
        "`load_banner` never finished while the blocking pool was busy. Does it hold the \
         runtime's thread as it waits for the pool?",
    );
    let file = Scratch::new("turns.tmp", b"task");
    // It appears with the pool's first turn, so that even opening it sooner fails.
    fs::remove_file(file.0).expect("the working folder is writable");
    with_one_blocking_thread(async {
        let mut pool = PoolPlug::insert();
        let mut task = Task::new("load", load_banner(file.0));
        let banner = loop {
            if let Poll::Ready(banner) = task.poll() {
                break banner.ok();
            }
            tokio::task::yield_now().await;
            // A thread that is not the pool's must not hit the pool's turn by luck.
            let _ = until_asleep();
            note("the blocking pool gets a turn");
            file.write(b"pool");
            pool.let_queued_jobs_run();
            file.write(b"task");
        };
        require_eq!(
            banner.as_deref(),
            Some("pool"),
            "`load_banner` touched the file outside the blocking pool. `std::fs` holds the \
             runtime's thread for as long as the disk takes, in whichever task it is called. Use \
             `tokio::fs`, even to open the file or to ask whether it exists."
        );
    });
}

/// `verify` ends only once the heartbeat task has had a turn.
#[check(stage = 3, points = 3, in_turns)]
fn the_heartbeat_goes_on_during_a_password_check() {
    if_stuck(
        "`check_password` never finished. Could it be that the runtime's thread stands waiting \
         for `verify`? Await the result: `join`, `recv` and `block_on` all block. If you do, \
         what wakes the task when `verify` ends?",
    );
    real_time(async {
        let (begun, beat) = (
            Gate::new("the gate that says `verify` has begun"),
            Gate::new("the gate that `verify` waits at"),
        );
        let (waiting, beating) = (begun.wait(), beat.clone());
        spawn(async move {
            waiting.await;
            beating.open();
        });
        let runtime = thread::current().id();
        let verify = move || {
            note("`verify` is called");
            require!(
                thread::current().id() != runtime,
                "`verify` ran on the runtime's thread, so no other task could run. An `async` \
                 block or `tokio::spawn` does not change that: use `spawn_blocking`. If you do, \
                 is `verify` called inside its closure, and not before?"
            );
            begun.open();
            beat.block();
            true
        };
        let verdict: bool = spy("login", check_password(Box::new(verify))).0.await;
        require!(verdict, NOT_ITS_VERDICT);
    });
}
