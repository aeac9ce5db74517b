//! The hidden checks: one for each rule of the lesson.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::task::Poll::Ready;
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::Duration;

use oneshot::{Sender, channel};
use probe::threads::{started_during, until_asleep};
use probe::wakes::answered_at_once;
use probe::{CountingWaker, DropCounter, Gate, Task, check, if_stuck, note, require};

const WAITS: &str = "Nothing was sent and the sender is alive, so the receiver must wait, however \
    often it is polled.";
const WRONG_ENDING: &str = "The receiver must give the value if one was sent, and `Closed` if the \
    sender went without sending.";
const GAP: &str = "The sender acted after `poll` had looked and before the waker was stored, so \
    nobody woke it. Do both under one lock, or store first and look again.";

/// Ends the sender in one of the two ways: by sending `value`, or by a drop.
fn end(sender: Sender<u32>, value: Option<u32>) {
    note(format!("end with {value:?}"));
    if let Some(value) = value {
        require!(sender.send(value).is_ok(), "The receiver is alive, so `send` must succeed.");
    }
}

#[check(points = 2)]
fn wakes_the_latest_waker() {
    for value in [Some(5), None] {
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

    let (sender, receiver) = channel::<u32>();
    let mut task = Task::new("receiver", receiver);
    require!(task.run_until_stalled().is_pending(), WAITS);
    let panics = thread::spawn(move || {
        let _held = sender;
        std::panic::resume_unwind(Box::new(()))
    });
    let _ = panics.join();
    require!(
        task.was_woken() && matches!(task.run_until_stalled(), Ready(Err(_))),
        "A panic dropped the sender, and the receiver was not woken to give `Closed`."
    );
}

#[check(points = 2, seconds = 10)]
fn the_sender_may_act_in_the_middle_of_a_poll() {
    if_stuck("The two halves got stuck on each other. Does one take two locks, or one lock twice?");
    for (value, earlier_polls) in [(Some(5), 0), (Some(5), 1), (None, 0), (None, 1)] {
        let (sender, receiver) = channel();
        let mut task = Task::new("receiver", receiver);
        require!((0..earlier_polls).all(|_| task.poll().is_pending()), WAITS);
        let go = Gate::new("sender");
        let (wait, open) = (go.clone(), go.clone());
        let rival = thread::spawn(move || {
            wait.block();
            end(sender, value);
        });
        task.replace_waker().on_next_clone(move || {
            open.open();
            let _ = until_asleep();
        });
        let poll = task.poll();
        go.open();
        rival.join().unwrap();
        require!(poll.is_ready() || task.was_woken(), GAP);
        let received = if let Ready(received) = poll { received } else { task.finish() };
        require!(received.ok() == value, WRONG_ENDING);
    }
    race_for_a_gap_with_no_clone_in_it();
}

/// An answer that unlocks and locks again calls nothing of ours in between. So
/// a rival naps, and then cuts in wherever the receiver happens to be.
fn race_for_a_gap_with_no_clone_in_it() {
    let ended = Arc::new(AtomicBool::new(false));
    let ((orders, senders), (report, reports)) = (mpsc::channel::<Sender<u32>>(), mpsc::channel());
    let rivals_ended = Arc::clone(&ended);
    thread::spawn(move || {
        for sender in senders {
            thread::sleep(Duration::from_micros(1));
            end(sender, Some(5));
            rivals_ended.store(true, SeqCst);
            report.send(()).unwrap();
        }
    });
    let flags = [(); 2].map(|()| Arc::new(Flag::default()));
    let wakers = flags.clone().map(Waker::from);
    // On a busy machine the rival often comes too late, and that round does not count.
    let mut interruptions = 0;
    for _ in 0..1_000 {
        let (sender, receiver) = channel();
        let mut receiver = Box::pin(receiver);
        ended.store(false, SeqCst);
        orders.send(sender).unwrap();
        let mut waiting = None;
        for turn in (0..2).cycle().take(1000) {
            flags[turn].0.store(false, SeqCst);
            let poll = receiver.as_mut().poll(&mut Context::from_waker(&wakers[turn]));
            waiting = poll.is_pending().then_some(turn);
            require!(!matches!(poll, Ready(Err(_))), WRONG_ENDING);
            if waiting.is_none() || ended.load(SeqCst) {
                interruptions += 1;
                break;
            }
        }
        reports.recv().unwrap();
        require!(waiting.is_none_or(|turn| flags[turn].0.load(SeqCst)), GAP);
        if interruptions == 200 {
            break;
        }
    }
}

/// A send calls nothing of ours while it holds its lock. So a rival sends on one
/// channel after another, and the receiver naps, and polls whichever is in hand.
#[check(points = 1, seconds = 10)]
fn a_poll_may_come_in_the_middle_of_a_send() {
    const CHANNELS: usize = 2_000;
    if_stuck("A poll in the middle of a send got stuck. It may wait for the lock, and no more.");
    let mut interruptions = 0;
    for _ in 0..300 {
        let (mut senders, mut receivers) = (Vec::new(), Vec::new());
        for _ in 0..CHANNELS {
            let (sender, receiver) = channel::<u32>();
            senders.push(sender);
            receivers.push(Some(receiver));
        }
        let in_hand = Arc::new(AtomicUsize::new(0));
        let progress = Arc::clone(&in_hand);
        let rival = thread::spawn(move || {
            for sender in senders {
                let _ = sender.send(5);
                progress.fetch_add(1, SeqCst);
            }
        });
        let mut tasks = Vec::new();
        while !rival.is_finished() {
            thread::sleep(Duration::from_micros(1));
            let Some(receiver) = receivers.get_mut(in_hand.load(SeqCst)).and_then(Option::take)
            else {
                continue;
            };
            let mut task = Task::new("receiver", receiver);
            interruptions += 1;
            if task.poll().is_pending() {
                tasks.push(task);
            }
        }
        rival.join().unwrap();
        require!(
            tasks.iter().all(Task::was_woken),
            "A poll met a send that was under way, and returned `Pending` with no waker stored. \
             If the lock is taken, wait for it: the sender holds it only for a moment."
        );
        if interruptions >= 150 {
            break;
        }
    }
}

#[derive(Default)]
struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
    }
}

#[check(points = 2)]
fn a_wake_may_be_answered_at_once() {
    if_stuck(
        "The wake came before the news: the poll that answered it found nothing, and no second \
         wake followed. Store the value, or mark the channel closed, before you wake.",
    );
    for value in [Some(5), None] {
        let (sender, receiver) = channel();
        let mut receiver = Box::pin(receiver);
        let woken = Gate::new("woken");
        let waker = answered_at_once(&woken);
        require!(receiver.as_mut().poll(&mut Context::from_waker(&waker)).is_pending(), WAITS);
        let rival = thread::spawn(move || end(sender, value));
        woken.block();
        require!(Task::new("receiver", receiver).finish().ok() == value, WRONG_ENDING);
        rival.join().unwrap();
    }
}

#[check(points = 2)]
fn a_dropped_receiver_refuses_the_value_and_leaves_no_waker() {
    for polls in 0..3 {
        let (sender, receiver) = channel::<u32>();
        let mut receiver = Box::pin(receiver);
        let waker = CountingWaker::new("receiver");
        for _ in 0..polls {
            let poll = receiver.as_mut().poll(&mut Context::from_waker(waker.waker()));
            require!(poll.is_pending(), WAITS);
        }
        drop(receiver);
        require!(
            waker.clones() == 0,
            "The receiver has gone, and the channel still holds its waker, which keeps its task \
             alive. Take the waker out in the receiver's `Drop`."
        );
        require!(
            sender.send(5) == Err(5),
            "The receiver has gone, so `send` must give the value back."
        );
    }
}

#[check(points = 1)]
fn nothing_is_left_behind() {
    let values = DropCounter::new();
    let threads = started_during(|| {
        let (sender, receiver) = channel();
        let mut task = Task::new("receiver", receiver);
        require!(task.poll().is_pending(), WAITS);
        let _ = sender.send(values.token());
    });
    require!(threads == 0, "The channel started a thread. The sender can call the waker itself.");
    require!(values.alive() == 0, "Both halves have gone, and the value was never dropped.");
}
