//! The hidden checks: one for each rule of the lesson.

use std::task::Context;
use std::task::Poll::Ready;
use std::thread;

use oneshot::{Sender, channel};
use probe::threads::started_during;
use probe::{CountingWaker, DropCounter, Task, check, if_stuck, note, race, require};

use crate::visible::SEND_FAILED;

const WAITS: &str = "Nothing was sent and the sender is alive, so the receiver must wait, \
    however often it is polled. Does a later poll take a stored waker, or an empty slot, for \
    news?";
const WRONG_ENDING: &str = "The receiver must give the value if one was sent, and `Closed` if \
    the sender went without sending. Does `poll` look for the value first, under the same lock?";
const NOT_WOKEN: &str = "The poll returned `Pending`, the sender has finished, and nobody woke \
    that poll's waker. Can the sender get in between the poll's look and its storing of the waker?";
const STUCK: &str = "The two halves got stuck. Does one take two locks, or one lock twice?";
const NEVER_DROPPED: &str = "Both halves have gone, and the value was never dropped. Is the \
    shared state leaked, or does it hold an `Arc` of itself?";

/// Ends the sender in one of the two ways: by sending `value`, or by a drop.
fn end(sender: Sender<u32>, value: Option<u32>) {
    note(value.map_or("drop the sender".to_owned(), |value| format!("send {value}")));
    if let Some(value) = value {
        require!(sender.send(value).is_ok(), SEND_FAILED);
    }
}

fn end_after_several_polls(value: Option<u32>) {
    let (sender, receiver) = channel();
    let mut task = Task::new("receiver", receiver);
    for _ in 0..3 {
        task.replace_waker();
        require!(task.run_until_stalled().is_pending(), WAITS);
    }
    end(sender, value);
    task.wait_for_wake();
    require!(task.finish().ok() == value, WRONG_ENDING);
}

#[check(stage = 1, points = 1)]
fn wakes_the_latest_waker() {
    end_after_several_polls(Some(5));
}

#[check(stage = 2, points = 1)]
fn any_drop_of_the_sender_wakes_the_latest_waker() {
    end_after_several_polls(None);

    let (sender, receiver) = channel::<u32>();
    let mut task = Task::new("receiver", receiver);
    require!(task.run_until_stalled().is_pending(), WAITS);
    let panics = thread::spawn(move || {
        note("a panic drops the sender");
        let _held = sender;
        std::panic::resume_unwind(Box::new(()))
    });
    let _ = panics.join();
    require!(
        task.was_woken() && matches!(task.run_until_stalled(), Ready(Err(_))),
        "A panic dropped the sender, and the receiver was not woken to give `Closed`. Does its \
         `Drop` do the same while the thread is panicking?"
    );
}

#[check(stage = 2, points = 2)]
fn a_dropped_receiver_refuses_the_value_and_leaves_no_waker() {
    for polls in 0..3 {
        let (sender, receiver) = channel::<u32>();
        let mut receiver = Box::pin(receiver);
        let waker = CountingWaker::new("receiver");
        for _ in 0..polls {
            note("poll the receiver");
            let poll = receiver.as_mut().poll(&mut Context::from_waker(waker.waker()));
            require!(poll.is_pending(), WAITS);
        }
        note("drop the receiver");
        drop(receiver);
        require!(
            waker.clones() == 0,
            "The receiver has gone, and the channel still holds its waker, which keeps its task \
             alive. Take the waker out in the receiver's `Drop`."
        );
        note("send 5");
        require!(
            sender.send(5) == Err(5),
            "The receiver has gone, so `send` must give the value back. Does a `Drop` for the \
             receiver record that, and does `send` look?"
        );
    }
}

#[check(stage = 2, points = 1)]
fn nothing_is_left_behind() {
    let values = DropCounter::new();
    let threads = started_during(|| {
        let (sender, receiver) = channel();
        let mut task = Task::new("receiver", receiver);
        require!(task.poll().is_pending(), WAITS);
        note("send a value, and then drop the receiver");
        let _ = sender.send(values.token());
    });
    require!(threads == 0, "The channel started a thread. The sender can call the waker itself.");
    require!(values.alive() == 0, NEVER_DROPPED);
}

#[check(stage = 3, points = 2, seconds = 10)]
fn the_sender_may_act_in_the_middle_of_a_poll() {
    if_stuck(STUCK);
    // It is the first poll, or a later one with a new waker or with the same.
    for (earlier_polls, has_moved) in [(0, false), (1, true), (1, false)] {
        for value in [Some(5), None] {
            race::explore(move || {
                let (sender, receiver) = channel();
                let mut task = Task::new("receiver", receiver);
                require!((0..earlier_polls).all(|_| task.poll().is_pending()), WAITS);
                let (poll, ()) = race::two(
                    ("poll", || if has_moved { task.poll_with_new_waker() } else { task.poll() }),
                    (if value.is_some() { "send" } else { "drop the sender" }, || {
                        end(sender, value)
                    }),
                );
                require!(poll.is_ready() || task.was_woken(), NOT_WOKEN);
                let received = if let Ready(received) = poll { received } else { task.finish() };
                require!(received.ok() == value, WRONG_ENDING);
            });
        }
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn a_wake_may_be_answered_at_once() {
    if_stuck(
        "One thread awaited the receiver while another sent or dropped the sender, and they never \
         finished. Is the value stored, or the channel marked closed, before the wake?",
    );
    for value in [Some(5), None] {
        race::explore(move || {
            let (sender, receiver) = channel();
            let (received, ()) = race::two(
                ("await", || Task::new("receiver", receiver).finish()),
                (if value.is_some() { "send" } else { "drop the sender" }, || end(sender, value)),
            );
            require!(received.ok() == value, WRONG_ENDING);
        });
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn both_halves_may_go_at_once() {
    if_stuck(STUCK);
    for (sends, polls) in [(true, 0), (true, 1), (false, 1)] {
        race::explore(move || {
            let (sender, receiver) = channel();
            let (values, waker) = (DropCounter::new(), CountingWaker::new("receiver"));
            let mut receiver = Box::pin(receiver);
            for _ in 0..polls {
                let poll = receiver.as_mut().poll(&mut Context::from_waker(waker.waker()));
                require!(poll.is_pending(), WAITS);
            }
            race::two(
                ("drop the receiver", || drop(receiver)),
                (if sends { "send" } else { "drop the sender" }, || {
                    drop(sends.then(|| sender.send(values.token())))
                }),
            );
            require!(values.alive() == 0, NEVER_DROPPED);
            require!(
                waker.clones() == 0,
                "Both halves have gone, and a clone of the waker lives on. Is the shared state \
                 leaked, or the waker forgotten?"
            );
        });
    }
}
