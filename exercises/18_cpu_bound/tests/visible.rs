//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::pin::pin;

use cpu_bound::{map_async, on_pool};
use futures::future::select;
use probe::{Gate, check, if_stuck, note, require, require_eq};
use probe_tokio::real_time;
use support::{Job, Work, drain, map_blocking, pool, require_a_free_runtime, require_on_the_pool};

const IN_ORDER: &str = "The map should give one result for each item, in the order of the items. \
    Does it `map` and `collect` all of them?";

fn square() -> Work {
    Box::new(|side| {
        require_on_the_pool();
        side * side
    })
}

/// The job cannot end until the runtime's only thread has done something else.
#[check(stage = 1, points = 3, in_turns)]
fn on_pool_leaves_the_runtime_free() {
    let (pool, gate) = (pool(1).0, Gate::new("the way for the job to end"));
    let held = gate.clone();
    let job: Job = Box::new(move || {
        require_on_the_pool();
        held.block();
        42
    });
    real_time(async {
        note("call `on_pool`");
        let result: u32 = require_a_free_runtime(&gate, on_pool(&pool, job)).await;
        require_eq!(
            result,
            42,
            "`on_pool` should return what the job returns. Is that what you send, and then \
             return?"
        );
    });
}

/// For the server.
#[check(stage = 2, points = 1, in_turns)]
fn map_async_maps_on_the_pool() {
    if_stuck(
        "`map_async` never finished, on a pool of one thread. The list may be empty. Does it wait \
         for a result that no item sends, or does a job wait for another on the same thread?",
    );
    let pool = pool(1).0;
    real_time(async {
        note("call `map_async` on [5, 3, 4]");
        require_eq!(map_async(&pool, vec![5, 3, 4], square()).await, vec![25, 9, 16], IN_ORDER);
        note("call `map_async` on [6]");
        require_eq!(map_async(&pool, vec![6], square()).await, vec![36], IN_ORDER);
        note("call `map_async` on []");
        require_eq!(map_async(&pool, vec![], square()).await, vec![], IN_ORDER);
    });
}

/// For the command line, where there is no runtime.
#[check(stage = 3, points = 1, in_turns)]
fn map_blocking_maps_on_the_pool() {
    if_stuck(
        "`map_blocking` never returned, on a pool of one thread. The list may be empty. Does it \
         wait for a result that no item sends, or does a job wait for another on the same thread?",
    );
    let pool = pool(1).0;
    require_eq!(map_blocking(&pool, &[5, 3, 4], square()), vec![25, 9, 16], IN_ORDER);
    require_eq!(map_blocking(&pool, &[6], square()), vec![36], IN_ORDER);
    require_eq!(map_blocking(&pool, &[], square()), vec![], IN_ORDER);
}

/// The client hangs up while its job is running.
#[check(stage = 4, points = 1, in_turns)]
fn a_caller_may_leave() {
    if_stuck(
        "The caller could not be dropped while its job was running. Does a poll or a drop wait \
         for the job?",
    );
    let (pool, escaped) = pool(1);
    for map in [false, true] {
        let (begun, gone) = (
            Gate::new("the gate that says the job has begun"),
            Gate::new("the way for the job to end, its caller gone"),
        );
        let (opens, waits) = (begun.clone(), gone.clone());
        let work: Work = Box::new(move |item| {
            require_on_the_pool();
            opens.open();
            waits.block();
            item
        });
        real_time(async {
            let caller = pin!(async {
                if map {
                    map_async(&pool, vec![1], work).await;
                } else {
                    on_pool(&pool, Box::new(move || work(1)) as Job).await;
                }
            });
            select(caller, begun.wait()).await;
        });
        gone.open();
        drain(&pool);
        require!(
            !escaped.is_open(),
            "The caller was dropped, and a panic then reached rayon, which by default aborts the \
             process. Is it from the `send`? One that fails only means that nobody is waiting: \
             do not unwrap it."
        );
    }
}
