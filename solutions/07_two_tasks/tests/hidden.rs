//! The hidden checks: one for each rule of the lesson.

use std::future::{poll_fn, ready};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::task::{Poll, Waker};
use std::time::Duration;
use std::{panic, thread};

use probe::wakes::{
    Boxed, Events, after_first_poll, before_a_park, from_another_thread, once_asleep, pending_once,
    undisturbed,
};
use probe::{Gate, Log, check, if_stuck, note, race, require, spy, yield_times};
use two_tasks::run_two;

const SLEPT_ON: &str = "Every wake that the futures needed was sent, and `run_two` never returned. \
    Can a wake get in between the look at a flag and the sleep, or just before a flag is cleared?";

/// Meets every bound that an answer might add, so that a compile case names that mistake.
type Job = Boxed;

fn run(a: Job, b: Job) {
    note("call `run_two`");
    let ((), ()) = run_two(spy("a", a).0, spy("b", b).0);
}

/// Like `run`, without the spies, whose locks would order the threads of a scene.
fn run_bare([a, b]: [Job; 2]) {
    let ((), ()) = run_two(a, b);
}

fn in_turn(first: Job, second: Job) -> Job {
    Box::pin(async {
        first.await;
        second.await;
    })
}

fn in_both_orders(make: &dyn Fn() -> (Job, Job)) {
    let (a, b) = make();
    run(a, b);
    let (b, a) = make();
    run(a, b);
}

/// Runs a job as `a` and as `b`, beside a future that has finished and one that waits for it.
fn in_every_place(make: &dyn Fn() -> Job) {
    in_both_orders(&|| (make(), Box::pin(ready(()))));
    in_both_orders(&|| {
        let (job, done) = (make(), Gate::new("the gate that the other future waits at"));
        let waiter = Box::pin(done.wait());
        let job = async move {
            job.await;
            done.open();
        };
        (Box::pin(job), waiter)
    });
}

#[check(stage = 1, points = 1)]
fn starts_with_a_on_the_calling_thread() {
    if_stuck(
        "Both futures woke themselves, and `run_two` never returned. Is a wake during a poll \
         recorded, without waiting for the thread that polls? Are both polled after it?",
    );
    let (log, caller) = (Log::new(), thread::current().id());
    let job = |name: &'static str| -> Job {
        let log = log.clone();
        Box::pin(async move {
            log.push(format!("{name} begins"));
            for _ in 0..2 {
                require!(
                    thread::current().id() == caller,
                    "A future was polled on another thread. Poll both on the calling thread."
                );
                yield_times(1).await;
            }
        })
    };
    run(job("a"), job("b"));
    log.require(
        &["a begins", "b begins"],
        "The first poll must go to `a`. Which does your round start with?",
    );
}

#[check(stage = 1, points = 1)]
fn a_finished_future_is_left_alone() {
    if_stuck(
        "One future finished before the other, and `run_two` never returned. Is its output kept \
         from one round to the next?",
    );
    in_both_orders(&|| (Box::pin(yield_times(1)), Box::pin(yield_times(4))));
}

#[check(stage = 1, points = 2)]
fn a_busy_future_does_not_starve_the_other() {
    if_stuck(
        "A future woke itself many times, and `run_two` never returned. Can a wake block, as on a \
         full channel? A wake must never wait for the thread that polls, and many wakes need only \
         one poll.",
    );
    for wakes_per_poll in [1, 3] {
        in_both_orders(&|| {
            let done = Gate::new("the gate that the other future waits at");
            let polls_in_a_row = Arc::new(AtomicUsize::new(0));
            let (finished, streak) = (done.clone(), Arc::clone(&polls_in_a_row));
            let busy = poll_fn(move |context| {
                require!(
                    streak.fetch_add(1, SeqCst) < 10_000,
                    "A future that keeps waking itself starved the other. Give each a turn in \
                     every round, however many wakes there were."
                );
                (0..wakes_per_poll).for_each(|_| context.waker().wake_by_ref());
                if finished.is_open() { Poll::Ready(()) } else { Poll::Pending }
            });
            let modest = async move {
                for _ in 0..12 {
                    polls_in_a_row.store(0, SeqCst);
                    yield_times(1).await;
                }
                done.open();
            };
            (Box::pin(busy), Box::pin(modest))
        });
    }
    let burst = pending_once(|waker| (0..20_000).for_each(|_| waker.wake_by_ref()));
    note("call `run_two` on a future that wakes itself 20,000 times");
    run_two(burst, yield_times(1));
}

/// The finished future's waker is called, in its last poll and again later.
#[check(stage = 2, points = 1, in_turns)]
fn it_still_sleeps_once_one_has_finished() {
    if_stuck(
        "One future had finished, the other was woken, and `run_two` never returned. Does the one \
         that is left still get polled after each wake?",
    );
    in_both_orders(&|| {
        let (sender, wakers) = mpsc::channel();
        let finished = Gate::new("the gate that the other future waits at");
        let wait = finished.wait();
        let short = poll_fn(move |context| {
            sender.send(context.waker().clone()).unwrap();
            context.waker().wake_by_ref();
            finished.open();
            Poll::Ready(())
        });
        let long = async move {
            wait.await;
            wakers.try_iter().for_each(Waker::wake);
            once_asleep().await;
        };
        (Box::pin(short), Box::pin(long))
    });
}

#[check(stage = 2, points = 1, in_turns)]
fn a_wake_during_a_poll_is_not_lost() {
    if_stuck(
        "A wake came during a poll, and `run_two` never returned. Is the record of a wake cleared \
         after a poll, or is a lock held during one?",
    );
    in_every_place(&|| Box::pin(yield_times(3)));
    in_every_place(&|| from_another_thread(Waker::wake));
    if_stuck(
        "Both futures woke themselves, and `run_two` never returned. Does every wake lead to a \
         poll?",
    );
    run(Box::pin(yield_times(3)), Box::pin(yield_times(3)));
}

#[check(stage = 2, points = 1)]
fn a_future_may_park_the_thread() {
    if_stuck(
        "A future parked the thread after a wake, and `run_two` never returned. Is the park token \
         your only record of the wake? Anything on the thread can use it up, so keep a flag of \
         your own.",
    );
    in_every_place(&before_a_park);
    if_stuck(
        "A future called `run_two` itself, and one of the two calls never returned. Can one use up \
         the other's wake? Each call needs its own flag.",
    );
    in_every_place(&|| {
        Box::pin(pending_once(|waker| {
            waker.wake_by_ref();
            note("the future calls `run_two` itself");
            run_two(yield_times(1), yield_times(2));
        }))
    });
}

#[check(stage = 2, points = 1)]
fn a_wake_after_the_return_is_harmless() {
    let (sender, wakers) = mpsc::channel();
    let job = || -> Job {
        let sender = sender.clone();
        Box::pin(pending_once(move |waker| {
            sender.send(waker.clone()).unwrap();
            waker.wake_by_ref();
        }))
    };
    if_stuck(
        "`run_two` did not return while a clone of its waker was still alive. Does it wait for \
         the clones to go, and not just for the two outputs?",
    );
    run(job(), job());
    if_stuck(
        "A wake after `run_two` had returned blocked. A waker must never wait. Does `wake` send \
         on a channel that can fill up?",
    );
    for waker in wakers.try_iter() {
        note("`run_two` has returned: call its waker");
        let late = panic::AssertUnwindSafe(|| {
            (0..3).for_each(|_| waker.wake_by_ref());
            waker.wake();
        });
        require!(
            panic::catch_unwind(late).is_ok(),
            "A wake after `run_two` had returned panicked. Wakers may outlive the call. Does \
             `wake` unwrap a `send` or an `upgrade`?"
        );
    }
}

#[check(stage = 2, points = 1, seconds = 10)]
fn it_sleeps_with_no_timer() {
    if_stuck(
        "Another thread called the waker while `run_two` slept, and it slept on. Does the waker \
         rouse the thread that called `run_two`?",
    );
    race::explore(|| {
        race::calmly(|| {
            in_every_place(&once_asleep);
            run(in_turn(once_asleep(), undisturbed()), Box::pin(ready(())));
        });
    });
}

#[check(stage = 2, points = 1, seconds = 10)]
fn either_can_be_woken_at_any_time() {
    if_stuck(SLEPT_ON);
    // The other future has finished, keeps busy, parks the thread, or waits for this one.
    let pairs: [fn(Job) -> [Job; 2]; 4] = [
        |wait| [wait, Box::pin(ready(()))],
        |wait| [wait, Box::pin(yield_times(1))],
        |wait| [wait, Box::pin(async { thread::park_timeout(Duration::ZERO) })],
        |wait| {
            let done = Events::default();
            let follower = done.after(1);
            [in_turn(wait, Box::pin(async move { done.wake() })), follower]
        },
    ];
    for pair in pairs {
        for (place, name) in ["wake a", "wake b"].into_iter().enumerate() {
            race::explore(move || {
                let events = Events::default();
                let mut jobs = pair(events.after(1));
                jobs.swap(0, place);
                race::two(("run_two", || run_bare(jobs)), (name, || events.wake()));
            });
        }
    }
    race::explore(|| {
        let (ping, pong) = (Events::default(), Events::default());
        let (pinged, ponged) = (ping.after(1), pong.after(1));
        let asks = after_first_poll(ponged, Box::new(move |_| ping.wake_by_ref()));
        let answers = in_turn(pinged, Box::pin(async move { pong.wake_by_ref() }));
        race::two(
            ("run_two", || run_bare([asks, Box::pin(ready(()))])),
            ("another run_two", || run_bare([Box::pin(ready(())), answers])),
        );
    });
}

#[check(stage = 2, points = 1, seconds = 10)]
fn two_wakes_may_come_at_once() {
    if_stuck(SLEPT_ON);
    // A wake that `a` does not need meets the wake of `b`, and the return.
    for a_needs in [1, 0] {
        race::explore(move || {
            let (a, b) = (Events::default(), Events::default());
            race::three(
                ("run_two", || run_bare([a.after(a_needs), b.after(1)])),
                ("wake a", || a.wake()),
                ("wake b", || b.wake_by_ref()),
            );
        });
    }
    // Both are for one future, and afterwards the thread must still sleep and be woken.
    race::explore(|| {
        let b = Events::default();
        let job = in_turn(b.after(2), once_asleep());
        race::three(
            ("run_two", || run_bare([Box::pin(ready(())), job])),
            ("wake b", || b.wake()),
            ("wake b again", || b.wake_by_ref()),
        );
    });
}
