//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use countdown::{countdown, countdown_fn, position, yield_now};
use probe::{Task, check, note, require, require_eq};
use support::{require_pending, step};

#[check(stage = 1, points = 3)]
fn countdown_is_pending_three_times() {
    require_pending(3, Task::new("countdown", countdown(3)));
}

#[check(stage = 2, points = 2)]
fn countdown_fn_is_pending_three_times() {
    require_pending(3, Task::new("countdown_fn", countdown_fn(3)));
}

#[check(stage = 2, points = 2)]
fn yield_now_is_pending_once() {
    let mut task = Task::new("yield_now", yield_now());
    require!(
        step(&mut task).is_none(),
        "`yield_now` was ready on its first poll, and must be `Pending` once. Does it make a \
         future that is, and `.await` it?"
    );
    require!(
        task.poll().is_ready(),
        "`yield_now` was still `Pending` on its second poll. Does it remember the first?"
    );
}

/// The future borrows `words`, which lives on this function's stack.
#[check(stage = 3, points = 2)]
fn position_finds_the_first_match() {
    let words = ["poll", "wake", "pin", "pin"];
    note("look for \"pin\", which is at index 2");
    let mut task = Task::new("position", position(&words, &"pin"));
    let found: Option<Option<usize>> = (0..10).find_map(|_| step(&mut task));
    require!(found.is_some(), "The search never ended. Does it remember how far it has got?");
    require_eq!(
        found.flatten(),
        Some(2),
        "`position` must give the index of the first match. Does it count from 0, and move on \
         only after it has compared?"
    );
}
