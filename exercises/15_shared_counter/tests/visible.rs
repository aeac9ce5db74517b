//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::future::ready;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use probe::{check, note, require, require_eq, spy};
use probe_tokio::{ms, on_time};
use support::{Round, Work, count, count_despite_a_panic, counter, read};
use tokio::time::{Instant, sleep};

/// Waits for 10 ms, and gives 1 to task 0, 10 to task 1, and so on.
fn fetch(index: usize) -> Round {
    let round = async move {
        sleep(ms(10)).await;
        10_u64.pow(index as u32)
    };
    Box::pin(spy(&format!("work {index}"), round).0)
}

/// One task has nobody to race with.
#[check(stage = 1, points = 1)]
async fn one_task_adds_every_round() {
    let total = counter(500);
    let work = |index| {
        note(format!("`work({index})` is called"));
        require!(
            index == 0,
            "The only task's index was not 0. Tasks count from 0. Does `work` get the index of \
             the task, and not the number of the round?"
        );
        fetch(index)
    };
    count(&total, 1, 3, Arc::new(work)).await;
    require_eq!(
        read(&total),
        503,
        "When `count` returns, the counter should hold what it started with, plus the result of \
         every round. Does `count` wait for its task? Does the task add to what is there? Does it \
         loop `rounds` times?"
    );
}

/// Three tasks wait at the same time, so they take as long as one.
#[check(stage = 1, points = 2)]
async fn tasks_run_concurrently() {
    let start = Instant::now();
    count(&counter(0), 3, 2, Arc::new(fetch)).await;
    let took = start.elapsed();
    require!(
        took >= ms(20),
        "`count` returned before each task had awaited its rounds, one after another. Does each \
         task await `work`, `rounds` times? Is every handle awaited?"
    );
    require!(
        on_time(took, ms(20)),
        "Three tasks took longer than one would, as if they took turns. Do you spawn them all \
         before you await any? Is a lock held across `work`?",
        "two rounds of 10 ms took {took:?}"
    );
}

/// All three are in the middle of a round whenever one of them adds.
#[check(stage = 2, points = 2)]
async fn overlapping_rounds_lose_no_update() {
    let total = counter(0);
    count(&total, 3, 4, Arc::new(fetch)).await;
    require_eq!(
        read(&total),
        444,
        "With three tasks, the total is wrong. Can another task change the counter between your \
         read and your write? Then its update is lost: do both under one guard, after the await."
    );
}

/// The work panics in the third of five rounds.
#[check(stage = 3, points = 1)]
async fn a_panic_keeps_the_earlier_rounds() {
    let calls = AtomicU64::new(0);
    let work: Work = Arc::new(move |_| match calls.fetch_add(1, SeqCst) {
        2 => Box::pin(async {
            note("`work` panics");
            resume_unwind(Box::new("faulty work"))
        }),
        _ => Box::pin(ready(1)),
    });
    let total = counter(0);
    let result = count_despite_a_panic(&total, 1, 5, work).await;
    require!(
        result.is_err() && read(&total) == 2,
        "A task that panics in its third round should end there, with an error, and with its \
         first two results already added. Is each result added inside the loop? Does `count` \
         return the error of the handle?"
    );
}
