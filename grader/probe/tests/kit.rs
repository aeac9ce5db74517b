//! The kit under plain `cargo test`. The grader's tests cover it under the grader.

use std::future::{pending, poll_fn};
use std::panic::catch_unwind;
use std::task::Poll;
use std::thread;

use probe::model::{self, Mismatch, Step};
use probe::threads::started_during;
use probe::wakes::Events;
use probe::{CountingWaker, DropCounter, Gate, Task, block_on, check, fail, spy, yield_times};

/// What a check with this body fails with.
fn failure_of(body: fn()) -> String {
    *catch_unwind(|| probe::run_check(body)).unwrap_err().downcast().unwrap()
}

#[test]
fn the_strict_executor_names_a_missing_wake() {
    assert!(failure_of(|| block_on(pending())).contains("nothing will wake it"));
}

#[test]
fn a_future_that_never_stops_waking_itself_is_named() {
    let spins = || _ = Task::new("spinner", yield_times(usize::MAX)).run_until_stalled();
    assert!(failure_of(spins).contains("busy loop"));
}

#[test]
fn a_poll_after_ready_is_named() {
    let failure = failure_of(|| {
        let (mut spied, _) = spy("done", poll_fn(|_| Poll::Ready(())));
        block_on(async {
            (&mut spied).await;
            spied.await;
        });
    });
    assert!(failure.contains("polled again"));
}

#[test]
fn an_answer_cannot_catch_a_failure() {
    assert!(failure_of(|| drop(catch_unwind(|| fail!("still counts")))).contains("still counts"));
}

#[check]
fn a_waker_counts_its_clones_and_wakes() {
    let mut rng = model::Rng::with_seed(1);
    let counting = CountingWaker::new("waker");
    let (mut clones, mut wakes) = (Vec::new(), 0);
    for _ in 0..1000 {
        match (rng.u8(..4), clones.pop()) {
            (0 | 1, kept) => clones.extend(kept.into_iter().chain([counting.waker().clone()])),
            (2, Some(clone)) => {
                clone.wake();
                wakes += 1;
            }
            (_, dropped) => drop(dropped),
        }
        assert_eq!((counting.clones(), counting.wakes()), (clones.len(), wakes));
    }
}

#[check]
fn a_gate_wakes_only_the_latest_waker_and_a_task_drops_its_future() {
    let (gate, drops) = (Gate::new("gate"), DropCounter::new());
    let (wait, token) = (gate.wait(), drops.token());
    let mut task = Task::new("waiter", async move { (wait.await, token) });
    assert!(task.poll().is_pending() && task.poll_with_new_waker().is_pending());
    assert_eq!((gate.waiting(), task.was_woken()), (1, false));
    gate.open();
    assert!(task.was_woken());
    drop(task);
    assert_eq!(drops.alive(), 0);
}

#[check]
fn events_are_counted_and_wake_the_latest_waker() {
    let events = Events::default();
    events.wake();
    let mut task = Task::new("waiter", events.after(3));
    assert!(task.poll().is_pending());
    events.wake_by_ref();
    assert!(task.was_woken() && task.poll_with_new_waker().is_pending() && !task.was_woken());
    events.wake();
    assert!(task.was_woken() && task.poll().is_ready());
    events.wake();
    assert_eq!((events.polls(), task.waker().wakes()), (3, 2));
}

#[check]
fn threads_are_counted_even_after_they_have_ended() {
    assert_eq!(started_during(|| (0..3).for_each(|_| thread::spawn(|| ()).join().unwrap())), 3);
}

#[derive(Clone, Debug)]
struct Add(u32);

impl Step for Add {
    fn simpler(&self) -> Vec<Self> {
        self.0.checked_sub(1).map(Self).into_iter().collect()
    }
}

#[test]
fn a_failing_schedule_shrinks_to_the_steps_that_matter() {
    let failure = failure_of(|| {
        let generate = |rng: &mut model::Rng| (0..40).map(|_| Add(rng.u32(..100))).collect();
        model::compare(10, &generate, &|steps| match steps
            .iter()
            .filter(|step| step.0 >= 50)
            .count()
        {
            2.. => Err(Mismatch { diagnosis: "two large steps", detail: String::new() }),
            _ => Ok(()),
        });
    });
    assert!(failure.contains("[Add(50), Add(50)]"), "{failure}");
}
