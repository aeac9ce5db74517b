//! The visible checks. `cargo test` in this folder runs them on your answer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Poll::Ready;

use executor::Executor;
use probe::{Gate, Task, check, if_stuck, race, require, spy, wakes, yield_times};

#[check(points = 1)]
fn a_task_can_spawn_and_await_another() {
    if_stuck(
        "`run` did not return. Do you hold the queue's lock while you poll, or forget that a \
         task has finished?",
    );
    let mut executor = Executor::new();
    let spawner = executor.spawner();
    let (parent, seen) = spy("parent", async move {
        let child = spawner.spawn(spy("child", async { 40_u32 }).0);
        child.await.ok().map(|part| part + 2)
    });
    let handle = executor.spawner().spawn(parent);
    require!(seen.polls() == 0, "`spawn` polled the task. It must only queue it.");
    executor.run();
    require!(
        matches!(Task::new("handle", handle).run_until_stalled(), Ready(Ok(Some(42)))),
        "After `run`, every task must have finished, and its handle must give its output."
    );
}

/// This is what the queue is for.
#[check(points = 2)]
fn only_the_woken_task_is_polled() {
    if_stuck("`run_until_idle` must return as soon as no task is queued.");
    let mut executor = Executor::new();
    let [(gate, woken), (_closed, idle)] = ["woken", "idle"].map(|name| {
        let gate = Gate::new(name);
        let (task, seen) = spy(name, gate.wait());
        let _detached = executor.spawner().spawn(task);
        (gate, seen)
    });
    executor.run_until_idle();
    require!(
        woken.polls() > 0 && idle.polls() > 0,
        "Every new task needs a first poll, even if its handle has been dropped."
    );
    gate.open();
    require!(
        catch_unwind(AssertUnwindSafe(|| executor.run_until_idle())).is_ok(),
        "The executor panicked while it ran a task whose handle had been dropped. Do you unwrap \
         the result of `send`? Nobody need be waiting for the output."
    );
    require!(woken.finished(), "A task was woken, and not polled. Its waker must queue it.");
    require!(
        idle.polls() == 1,
        "A task was polled though nothing had woken it. Poll only what a waker has queued."
    );
}

#[check(points = 2, seconds = 10)]
fn run_sleeps_until_a_task_is_woken() {
    if_stuck(
        "Another thread woke a task, and `run` slept on. Queue the task, and then notify. The wake \
         may come during the poll, so clear the task's flag before you poll.",
    );
    // In a scene, time can be skipped, so no timer is too slow to be seen.
    race::explore(|| race::calmly(run_a_task_that_waits));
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
    executor.run();
    require!(
        seen.finished(),
        "`run` returned while a task was waiting. An empty queue is not the end."
    );
}
