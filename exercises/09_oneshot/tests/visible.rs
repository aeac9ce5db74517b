//! The visible checks. `cargo test` in this folder runs them on your answer.

use std::task::Poll::Ready;

use oneshot::{Closed, channel};
use probe::{Task, check, if_stuck, note, race, require};

const DID_NOT_WAIT: &str = "Nothing was sent, so the receiver must wait. Does `poll` take an empty \
    slot to mean that the sender has gone?";
pub const SEND_FAILED: &str = "The receiver is alive, so `send` must succeed. Does the state start \
    as open? Is the test for a receiver that has gone the right way round?";

/// The sender has gone by the first poll, but its value has not.
#[check(stage = 1, points = 2)]
fn a_value_sent_early_is_kept() {
    if_stuck(
        "`send` did not return. Does it wait for the receiver, or take a lock that it already \
         holds? Leave the value in the shared state, and return.",
    );
    let (sender, receiver) = channel::<u32>();
    note("send 5");
    require!(sender.send(5).is_ok(), SEND_FAILED);
    if_stuck(
        "The value had been sent, and the receiver's `poll` or its drop did not return. Does one \
         of them take the lock twice?",
    );
    require!(
        matches!(Task::new("receiver", receiver).run_until_stalled(), Ready(Ok(5))),
        "A value was sent, and the receiver did not give it. Does `send` store it? Does `poll` \
         look for a value before it looks whether the sender has gone? Do both halves hold the \
         same `Arc`?"
    );
}

#[check(stage = 1, points = 2)]
fn sending_wakes_the_receiver() {
    let (sender, receiver) = channel::<u32>();
    let mut task = Task::new("receiver", receiver);
    require!(task.run_until_stalled().is_pending(), DID_NOT_WAIT);
    note("send 5");
    require!(sender.send(5).is_ok(), SEND_FAILED);
    require!(
        task.was_woken(),
        "A value was sent, and the waiting receiver was not woken. Does `poll` store its waker, \
         and does a send call it?"
    );
    require!(
        matches!(task.run_until_stalled(), Ready(Ok(5))),
        "The receiver must give the value. Does the poll after the wake take it from where `send` \
         put it?"
    );
}

/// Otherwise a cancelled task would leave whoever waits for it waiting for ever.
#[check(stage = 2, points = 2)]
fn dropping_the_sender_wakes_the_receiver() {
    let (sender, receiver) = channel::<u32>();
    let mut task = Task::new("receiver", receiver);
    require!(task.run_until_stalled().is_pending(), DID_NOT_WAIT);
    note("drop the sender");
    drop(sender);
    require!(
        task.was_woken(),
        "The sender was dropped, and the waiting receiver was not woken. Closing is an event too: \
         wake it in the sender's `Drop`."
    );
    let closing = "The sender was dropped without sending, and the receiver did not give `Closed`. \
                   Does the sender's `Drop` mark the channel closed, and does `poll` look at that?";
    require!(matches!(task.run_until_stalled(), Ready(Err(Closed))), closing);

    note("make a channel, and drop its sender at once");
    let (_, receiver) = channel::<u32>();
    require!(
        matches!(Task::new("late", receiver).run_until_stalled(), Ready(Err(Closed))),
        closing
    );
}

/// The grader runs the two threads in every order that can matter.
#[check(stage = 3, points = 1, seconds = 10)]
fn a_send_may_meet_a_poll() {
    if_stuck("A send met a poll, and they got stuck. Does one take two locks, or one lock twice?");
    race::explore(|| {
        let (sender, receiver) = channel::<u32>();
        let mut task = Task::new("receiver", receiver);
        let (poll, _) = race::two(("poll", || task.poll()), ("send", move || sender.send(5)));
        require!(
            poll.is_ready() || task.was_woken(),
            "The poll returned `Pending`, the value was sent, and nobody woke that poll's waker. \
             Can the sender get in between the poll's look and its storing of the waker?"
        );
    });
}
