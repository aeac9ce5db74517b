//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::task::Poll::{Pending, Ready};

use combinators::{Either, Elapsed, join, select, timeout};
use probe::{Task, check, require, require_eq};
use support::{child, release};

/// The children may finish in either order.
#[check(stage = 1, points = 3)]
fn join_waits_for_both() {
    for [first, second] in [[0, 1], [1, 0]] {
        let ((a, left), (b, right)) = (child("a", 1), child("b", 2));
        let remotes = [left, right];
        let mut task: Task<'_, (u32, u32)> = Task::new("join", join(a, b));
        require_eq!(
            release(&mut task, &remotes[first]),
            Pending,
            "`join` was ready with one child unfinished. It must wait for both children. Does it \
             test both outputs before it returns?"
        );
        require_eq!(
            release(&mut task, &remotes[second]),
            Ready((1, 2)),
            "Both children have finished, in different polls, and `join` did not give `(a's \
             output, b's output)`. Is the earlier output kept between polls? A variable inside \
             the closure of `poll_fn` starts afresh on each one, and `take` empties an \
             `Option` even if the other output is not there yet."
        );
    }
}

#[check(stage = 2, points = 3)]
fn select_gives_the_first_to_finish() {
    for winner in 0..2 {
        let ((a, left), (b, right)) = (child("a", 1_u32), child("b", 2_u32));
        let mut task = Task::new("select", select(a, b));
        let poll = release(&mut task, &[left, right][winner]);
        require!(
            matches!((winner, poll), (0, Ready(Either::Left(1))) | (1, Ready(Either::Right(2)))),
            "One child finished, so `select` must give its output: `Left` for `a`, `Right` for \
             `b`. Does it return as soon as either is ready? Are the two swapped?"
        );
    }
}

/// A gate stands in for the clock.
#[check(stage = 3, points = 2)]
fn timeout_gives_the_output_or_gives_up() {
    let ((deadline, _), (work, remote)) = (child("deadline", ()), child("work", 7_u32));
    let poll = release(&mut Task::new("timeout", timeout(deadline, work)), &remote);
    require!(
        poll.is_ready(),
        "The future finished in time, and `timeout` was still `Pending`. Does it wait for the \
         deadline as well, as `join` would? It must end with whichever is first."
    );
    require!(
        matches!(poll, Ready(Ok(7))),
        "The future finished in time, so give its output. Are `Left` and `Right` the right way \
         round?"
    );

    let ((deadline, remote), (work, _)) = (child("deadline", ()), child("work", 7_u32));
    let poll = release(&mut Task::new("timeout", timeout(deadline, work)), &remote);
    require!(
        matches!(poll, Ready(Err(Elapsed))),
        "The deadline came first, so give `Elapsed`. Is the deadline polled too, whenever the \
         future is pending?"
    );
}
