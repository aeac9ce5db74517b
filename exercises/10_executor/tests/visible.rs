//! The visible checks. `cargo test` in this folder runs them on your answer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Poll::Ready;

use executor::{Cancelled, Executor};
use probe::{Gate, Task, acting_as, check, if_stuck, note, race, require, spy, wakes, yield_times};

const SPAWN_POLLED: &str = "`spawn` polled the task. It must only queue it. Does it call `poll`, \
    or run the queue?";

/// This is what the queue is for.
#[check(stage = 1, points = 2)]
fn only_the_woken_task_is_polled() {
    if_stuck(
        "`run_until_idle` did not return. Do you hold the queue's lock while you poll, or wait \
         though no task is queued? A `while let` keeps a guard in its condition alive for the \
         whole body.",
    );
    let mut executor = Executor::new();
    let [(gate, woken), (_closed, idle)] = ["woken", "idle"].map(|name| {
        let gate = Gate::new(&format!("the gate that \"{name}\" waits at"));
        let (task, seen) = spy(name, gate.wait());
        note(format!("spawn \"{name}\""));
        let _detached = executor.spawner().spawn(task);
        (gate, seen)
    });
    require!(woken.polls() + idle.polls() == 0, SPAWN_POLLED);
    note("call `run_until_idle`");
    executor.run_until_idle();
    require!(
        woken.polls() > 0 && idle.polls() > 0,
        "Every new task needs a first poll, even if its handle has been dropped. Does `spawn` \
         queue it? A wake does not, if the flag starts as set. Does `run_until_idle` go on until \
         the queue is empty?"
    );
    gate.open();
    note("call `run_until_idle`");
    require!(
        catch_unwind(AssertUnwindSafe(|| executor.run_until_idle())).is_ok(),
        "The executor panicked while it ran a task whose handle had been dropped. Do you unwrap \
         the result of `send`? Nobody need be waiting for the output."
    );
    require!(
        woken.finished(),
        "A task was woken, and not polled again. Does its waker queue it? Was its flag cleared, \
         and its future kept, after the first poll?"
    );
    require!(
        idle.polls() == 1,
        "A task was polled though nothing had woken it. Poll only what a waker has queued."
    );
}

#[check(stage = 2, points = 1)]
fn a_task_can_spawn_and_await_another() {
    if_stuck(
        "A task spawned another and awaited it, and a call never returned. Do you hold the queue's \
         lock while you poll, or the handle's lock while you wake?",
    );
    spawn_and_await(|executor| executor.run_until_idle());
}

#[check(stage = 3, points = 2, seconds = 10)]
fn run_sleeps_until_a_task_is_woken() {
    if_stuck(
        "Every task could finish, and `run` did not return. Does it notice that a task has \
         finished? Does it hold the queue's lock while it polls?",
    );
    spawn_and_await(|executor| executor.run());

    if_stuck(
        "A task was woken, and `run` never returned. Does the waker queue the task, and then \
         notify? Does `run` look at the queue before it sleeps, and notice that the last task has \
         finished?",
    );
    // In a scene, time can be skipped, so no timer is too slow to be seen.
    race::explore(|| race::calmly(run_a_task_that_waits));

    if_stuck("A task parked the thread after a wake, and `run` slept on. Look at the queue first.");
    let mut executor = Executor::new();
    let _handle = executor.spawner().spawn(spy("task", wakes::before_a_park()).0);
    note("call `run`");
    executor.run();
}

/// The task's waker outlives the executor here, and must not keep the future alive.
#[allow(clippy::drop_non_drop, reason = "the starter has no fields yet")]
#[check(stage = 4, points = 1)]
fn a_waiting_task_goes_with_its_executor() {
    if_stuck(
        "Dropping the executor did not return. Do you hold the queue's lock while you drop a \
         future?",
    );
    let (mut executor, event) = (Executor::new(), Gate::new("event"));
    let (task, seen) = spy("task", event.wait());
    let handle = executor.spawner().spawn(task);
    note("call `run_until_idle`");
    executor.run_until_idle();
    note("drop the executor");
    drop(executor);
    require!(
        seen.dropped(),
        "The executor has gone, and an unfinished future was leaked. A waker can keep its task \
         alive, so take the future out of each task in the executor's `Drop`."
    );
    require!(
        matches!(Task::new("handle", handle).run_until_stalled(), Ready(Err(Cancelled))),
        "A task was dropped with its executor, and its handle did not give `Cancelled`. Does the \
         handle learn of it when the future is dropped, even one that was never polled?"
    );
}

fn spawn_and_await(run: fn(&mut Executor)) {
    let mut executor = Executor::new();
    let spawner = executor.spawner();
    let (parent, seen) = spy("parent", async move {
        let child = spawner.spawn(spy("child", async { 40_u32 }).0);
        child.await.ok().map(|part| part + 2)
    });
    let handle = executor.spawner().spawn(parent);
    require!(seen.polls() == 0, SPAWN_POLLED);
    note("spawn \"parent\", and run the executor");
    acting_as("executor", || run(&mut executor));
    require!(
        matches!(Task::new("handle", handle).run_until_stalled(), Ready(Ok(Some(42)))),
        "A task awaited another, the executor ran, and the handle did not give the output. Does a \
         task that finishes pass its output to its handle, and wake whoever awaits that?"
    );
}

fn run_a_task_that_waits() {
    let mut executor = Executor::new();
    let (task, seen) = spy("task", async {
        wakes::once_asleep().await;
        yield_times(1).await;
        wakes::once_asleep().await;
        wakes::undisturbed().await;
    });
    let _handle = executor.spawner().spawn(task);
    note("call `run`");
    executor.run();
    require!(
        seen.finished(),
        "`run` returned while a task was waiting. An empty queue is not the end: does `run` count \
         the unfinished tasks?"
    );
}
