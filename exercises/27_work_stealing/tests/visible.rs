//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::mem::ManuallyDrop;
use std::sync::{Arc, Barrier};
use std::thread;

use probe::threads::started_during;
use probe::{Gate, check, if_stuck, note, race, require, spy, yield_times};
use support::{
    LEFT_WAITING, SHUTDOWN_HANGS, keep, occupy, require_open, settle, spawn_marker, start,
    watched_pool,
};
use work_stealing::{Pool, Spawner};

/// Wakes come from the task itself, and from a thread outside the pool.
#[check(points = 2, stage = 1, in_turns)]
fn tasks_run_and_are_woken() {
    let threads = started_during(|| run_a_request(&start(3)));
    require!(
        threads == 3,
        "The pool must start one thread for each local queue, and no others. Is there one \
         `thread::spawn` for each, all in `with_queues`?"
    );
    run_a_request(&keep(Pool::new(2)));
}

fn run_a_request(spawner: &Spawner) {
    let [began, yielded, reply, done] = [
        "the gate that says the task began",
        "the gate that says it has yielded",
        "the gate that the task waits at",
        "the gate that says the task is done",
    ]
    .map(Gate::new);
    let (wait, caller) = (reply.wait(), thread::current().id());
    let steps = [&began, &yielded, &done].map(Gate::clone);
    let request = async move {
        require!(
            thread::current().id() != caller,
            "A task ran on the thread that spawned it. Does `spawn` or `wake` poll it, where it \
             should only push it?"
        );
        let [began, yielded, done] = steps;
        began.open();
        yield_times(3).await;
        yielded.open();
        wait.await;
        done.open();
    };
    let locked_out = "A spawn or a wake never returned. Does it need a lock that a worker holds?";
    if_stuck(locked_out);
    settle();
    note("spawn \"request\"");
    spawner.spawn(spy("request", request).0);
    settle();
    require_open(
        &began,
        "A task was spawned while the pool was idle, and no worker ever polled it. Does a spawn \
         push the task, and then wake a worker? Does a worker that finds no task wait, and not \
         end?",
    );
    require_open(
        &yielded,
        "A task woke itself during its poll, and was not polled again. Is the wake noted, and the \
         task queued again when the poll ends? Does either step need a lock that the worker holds \
         while it polls?",
    );
    if_stuck(locked_out);
    reply.open();
    if_stuck(
        "An idle task was woken from outside the pool, and no worker polled it again. Does a wake \
         push the task, and then wake a worker?",
    );
    done.block();
}

/// A barrier opens only if all four tasks are inside a poll at once.
#[check(points = 1, in_turns)]
fn every_worker_takes_part() {
    let spawner = start(4);
    if_stuck(
        "Four tasks were spawned on four sleeping workers, and not all of them ran at once. Does \
         each push wake a worker that is still asleep? Does a worker hold a lock while it polls?",
    );
    for one_by_one in [true, false, false, false] {
        settle();
        let barrier = Arc::new(Barrier::new(5));
        for barrier in vec![barrier.clone(); 4] {
            note("spawn a task that waits in its poll for the other three");
            spawner.spawn(async move { _ = barrier.wait() });
            if one_by_one {
                settle();
            }
        }
        barrier.wait();
    }
}

/// The parent never leaves its poll, so its children run only if they are stolen.
#[check(points = 1, stage = 2, in_turns)]
fn work_behind_a_busy_worker_is_stolen() {
    let spawner = start(4);
    if_stuck(
        "A task spawned three others and stayed in its poll, and the three idle workers did not \
         run them all. Does a local push wake a sleeper too? Does a thief try every queue?",
    );
    for one_by_one in [true, false, false] {
        let barrier = Arc::new(Barrier::new(5));
        let (inner, theirs) = (spawner.clone(), barrier.clone());
        let go = occupy(&spawner, move || {
            for barrier in vec![theirs.clone(); 3] {
                note("the task spawns another, and stays in its poll");
                inner.spawn(async move { _ = barrier.wait() });
                if one_by_one {
                    settle();
                }
            }
            theirs.wait();
        });
        settle();
        go.open();
        barrier.wait();
    }
}

/// One worker is in a poll, and the other two sleep.
#[check(points = 1, stage = 3, in_turns)]
fn shutdown_waits_for_the_poll_in_progress() {
    let pool = watched_pool(3);
    let go = occupy(&pool.spawner(), || {});
    note("another thread calls `shutdown`");
    let stopping = thread::spawn(move || pool.shutdown());
    settle();
    require!(
        !stopping.is_finished(),
        "Shutdown returned in the middle of a poll. Join the workers."
    );
    if_stuck(SHUTDOWN_HANGS);
    go.open();
    stopping.join().expect("shutdown does not panic");
}

/// The worker leaves a poll, finds no work, and goes to sleep. The spawn meets each step of that.
#[check(points = 1, stage = 4, seconds = 10)]
fn a_spawn_may_meet_a_worker_that_falls_asleep() {
    race::explore_briefly(|| {
        if_stuck("A spawn never returned. Do two threads take two locks in opposite orders?");
        let pool = ManuallyDrop::new(race::calmly(|| Pool::new(1)));
        let spawner = pool.spawner();
        let go = race::calmly(|| occupy(&spawner, || {}));
        let ((), ran) =
            race::two(("end a poll", || go.open()), ("spawn", || spawn_marker(&spawner)));
        settle();
        require!(ran.is_open(), LEFT_WAITING);
        if_stuck(SHUTDOWN_HANGS);
        race::calmly(|| ManuallyDrop::into_inner(pool).shutdown());
    });
}
