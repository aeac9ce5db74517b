//! Counting the polls that a future needs.

use probe::{Task, note, require};

/// Polls once, with a new waker, and requires a wake along with a `Pending`.
#[track_caller]
pub fn step<T>(task: &mut Task<'_, T>) -> Option<T> {
    if let std::task::Poll::Ready(output) = task.poll_with_new_waker() {
        return Some(output);
    }
    require!(
        task.was_woken(),
        "The future returned `Pending`, and nothing will ask for another poll. Wake the waker of \
         this poll before you return."
    );
    None
}

/// Requires exactly `times` times `Pending`, and then `Ready`.
#[track_caller]
pub fn require_pending(times: u32, mut task: Task<'_, ()>) {
    note(format!("count down from {times}"));
    for so_far in 0..times {
        require!(
            step(&mut task).is_none(),
            "The future was ready too soon. Is the count off by one? Each step of it is one \
             `Pending`.",
            "it was pending {so_far} times, and should be pending {times} times"
        );
    }
    require!(
        task.poll().is_ready(),
        "The future was `Pending` too often. Is the count off by one, or does it start afresh on \
         each poll?",
        "it should be pending {times} times"
    );
}
