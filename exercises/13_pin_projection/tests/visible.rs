//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::pin::pin;
use std::task::Poll;

use pin_projection::{Cancellable, Counted};
use probe::{Gate, Task, check, note, require, require_eq, yield_times};
use support::{inner, poll};

/// A future that yields `n` times takes `n + 1` polls.
#[check(stage = 1, points = 2)]
fn counted_counts_every_poll() {
    for yields in [0, 1, 4] {
        note(format!("wrap a future that is pending {yields} times"));
        let mut task = Task::new("counted", Counted::new(yield_times(yields)));
        let ((), polls): ((), usize) = task.finish();
        require_eq!(
            polls,
            yields + 1,
            "The count should include every poll, the one that gives `Ready` too. Do you add one \
             before you poll, and to the field itself?"
        );
        require_eq!(
            task.polls(),
            polls,
            "Poll the inner future once for each of your own polls. Is there a loop, or a second \
             call of its `poll`?"
        );
    }
}

/// Left alone, the wrapper only adds a `Some`.
#[check(stage = 2, points = 2)]
fn cancellable_passes_the_output_on() {
    let gate = Gate::new("the way for the inner future to finish");
    let mut task = Task::new("cancellable", Cancellable::new(inner(&gate).0));
    require!(
        task.poll().is_pending(),
        "The inner future was pending, so the wrapper should be too. Does it return `Pending` \
         then? Does it poll the inner future at all?"
    );
    gate.open();
    require!(
        task.was_woken(),
        "The inner future could finish, and the task was not woken. Is the inner future polled, \
         and kept? Poll it with your own context."
    );
    require_eq!(
        task.poll(),
        Poll::Ready(Some(7)),
        "The wrapper should give `Some(output)`. Does it keep the output while it drops the \
         future?"
    );
}

/// The wrapper is pinned and cannot be given up, but what it holds can.
#[check(stage = 3, points = 2)]
fn cancel_drops_the_future_where_it_lies() {
    let (future, anchor, seen) = inner(&Gate::new("the way for the inner future to finish"));
    let mut wrapper = pin!(Cancellable::new(future));
    require!(
        poll(wrapper.as_mut()).is_pending(),
        "The inner future was pending, so the wrapper should be too. Does it return `Pending` \
         then? Does it poll the inner future at all?"
    );
    note("call `cancel`");
    wrapper.as_mut().cancel();
    require!(
        seen.dropped(),
        "`cancel` should drop the inner future at once, to free what it holds. Does it set the \
         `Option` to `None`, and not only a flag?"
    );
    anchor.require_unmoved();
    require_eq!(
        poll(wrapper),
        Poll::Ready(None),
        "After `cancel`, the wrapper should give `None`. Does `poll` return `Ready(None)` when \
         the `Option` is empty?"
    );
}
