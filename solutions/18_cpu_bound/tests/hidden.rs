//! The hidden checks. Parallelism is shown by jobs that wait for each other.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::{Pin, pin};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use cpu_bound::{map_async, on_pool};
use futures::FutureExt;
use futures::future::{Either, select};
use probe::threads::until_asleep;
use probe::{Gate, Task, check, fail, if_stuck, note, race, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{ms, real_time};
use rayon::ThreadPool;

use crate::visible::support::{
    Job, Work, drain, map_blocking, pool, require_a_free_runtime, require_on_the_pool,
};

#[check(stage = 1, points = 1, in_turns)]
fn two_jobs_share_the_pool() {
    if_stuck(
        "Two jobs that each wait for the other to begin never finished. Does one have to wait, \
         though the pool has a thread to spare?",
    );
    let (pool, meeting) = (pool(2).0, Arc::new(Barrier::new(2)));
    let job = |result: u32| -> Job {
        let meeting = Arc::clone(&meeting);
        Box::new(move || {
            require_on_the_pool();
            note("it waits for the rest of the work to begin");
            meeting.wait();
            result
        })
    };
    real_time(async {
        note("call `on_pool` twice, with jobs that wait for each other");
        let results: (u32, u32) = tokio::join!(on_pool(&pool, job(1)), on_pool(&pool, job(2)));
        require_eq!(
            results,
            (1, 2),
            "Each caller should get the result of its own job. Do two calls share a channel or a \
             `static`?"
        );
    });
}

#[check(stage = 2, points = 1, in_turns)]
fn map_async_leaves_the_runtime_free() {
    let (pool, gate) = (pool(2).0, Gate::new("the way for the items to end"));
    let held = gate.clone();
    let work: Work = Box::new(move |item| {
        require_on_the_pool();
        held.block();
        item
    });
    real_time(async {
        note("call `map_async` on [1, 2, 3]");
        require_a_free_runtime(&gate, map_async(&pool, vec![1, 2, 3], work)).await;
    });
}

type Map<'a> = &'a dyn Fn(&ThreadPool, &[u32], Work) -> Vec<u32>;

fn require_parallel_and_in_order(map: Map<'_>) {
    if_stuck(
        "Two items that each wait for the other to begin never finished. Do they run one at a \
         time, though the pool has a thread to spare? `iter` is still sequential on a pool: use \
         a parallel iterator, and set no least size for its pieces.",
    );
    let (pool, wide_pool) = (pool(2).0, pool(4).0);
    for items in [&[0, 1][..], &[0, 1, 2, 3]] {
        let (meeting, arrivals) = (Barrier::new(2), AtomicUsize::new(0));
        let work: Work = Box::new(move |item| {
            require_on_the_pool();
            let arrival = arrivals.fetch_add(1, SeqCst);
            if arrival < 2 {
                note("it waits for the rest of the work to begin");
                meeting.wait();
            }
            // Of two items, the first ends last. Of four, each thread gets an
            // early one and a late one, which shows up a result list per thread.
            if (items.len() == 2 && item == 0) || arrival == 2 {
                let _ = until_asleep();
            }
            item
        });
        require_eq!(
            map(&pool, items, work),
            items.to_vec(),
            "The results should be in the order of the items, whichever ends first. `par_bridge` \
             and a shared list both lose that order."
        );
    }

    if_stuck(
        "Four items did not run at once on four threads. Leave the splitting to a parallel \
         iterator, which knows the size of the pool.",
    );
    let meeting = Barrier::new(4);
    let work: Work = Box::new(move |item| {
        note("it waits for the rest of the work to begin");
        meeting.wait();
        item
    });
    map(&wide_pool, &[0, 1, 2, 3], work);
}

#[check(stage = 2, points = 2, in_turns)]
fn map_async_runs_items_in_parallel() {
    require_parallel_and_in_order(&|pool, items, work| {
        let mut results = Vec::new();
        real_time(async { results = map_async(pool, items.to_vec(), work).await });
        results
    });
}

#[check(stage = 3, points = 2, in_turns)]
fn map_blocking_runs_items_in_parallel() {
    require_parallel_and_in_order(&map_blocking);
}

struct CorruptPhoto;

fn corrupt() -> u32 {
    note("the work panics");
    resume_unwind(Box::new(CorruptPhoto))
}

fn require_the_payload(outcome: Result<(), Box<dyn Any + Send>>) {
    note(if outcome.is_ok() { "the caller returns" } else { "the caller panics" });
    let Err(payload) = outcome else {
        fail!(
            "The work panicked, and the caller got an ordinary result. Do you give the caught \
             payload to `resume_unwind`?"
        )
    };
    require!(
        payload.is::<CorruptPhoto>(),
        "The caller panicked with something else than the work's own payload. Does it get the \
         payload, and continue the panic with `resume_unwind`?"
    );
}

async fn require_the_panic(
    pool: &ThreadPool,
    escaped: &Gate,
    caller: Pin<&mut dyn Future<Output = ()>>,
) {
    let ending = select(AssertUnwindSafe(caller).catch_unwind(), escaped.wait()).await;
    drain(pool);
    match ending {
        Either::Left((outcome, _)) if !escaped.is_open() => require_the_payload(outcome),
        _ => fail!(
            "A panic left the spawned closure and reached rayon, which by default aborts the \
             process. Catch it there, and send it to the caller."
        ),
    }
}

#[check(stage = 4, points = 2, in_turns)]
fn a_panic_continues_in_the_caller() {
    if_stuck(
        "The work panicked, and the caller was left waiting. Send the panic back, as you would a result.",
    );
    let (pool, escaped) = pool(1);
    let work = || -> Work { Box::new(|item| if item == 2 { corrupt() } else { item }) };
    real_time(async {
        let job: Job = Box::new(corrupt);
        require_the_panic(&pool, &escaped, pin!(async { _ = on_pool(&pool, job).await })).await;
        let map = pin!(async { _ = map_async(&pool, vec![1, 2, 3], work()).await });
        require_the_panic(&pool, &escaped, map).await;
    });
    require_the_payload(catch_unwind(AssertUnwindSafe(|| {
        _ = map_blocking(&pool, &[1, 2, 3], work())
    })));
}

type Scene = Box<dyn Fn(&ThreadPool) + Send + Sync>;

fn explore(threads: usize, scene: Scene) {
    scene::explore(Tasks::Together, with_a_pool(threads, scene));
}

/// Gives `scene` a new pool in each run, which no panic may reach.
fn with_a_pool(threads: usize, scene: Scene) -> impl Fn() + Send + Sync {
    move || {
        let (pool, escaped) = settled(|| pool(threads));
        scene(&pool);
        settled(|| ());
        require!(
            !escaped.is_open(),
            "A panic reached rayon, which by default aborts the process. Does the spawned closure \
             unwrap something that the caller, or another item, can change just before?"
        );
        settled(|| drop(pool));
    }
}

/// Work that waits for `gate`, and gives its item back. The item 0 is corrupt.
fn work_after(gate: &Gate) -> Work {
    let gate = gate.clone();
    Box::new(move |item| {
        require_on_the_pool();
        gate.block();
        // An idle thread of rayon's looks for work dozens of times before it sleeps. Naps put
        // that off until the scene is over, so that it is not explored.
        race::calmly(|| (0..2).for_each(|_| rayon::spawn_broadcast(|_| std::thread::sleep(ms(1)))));
        if item == 0 { corrupt() } else { item }
    })
}

/// One item is a job of `on_pool`, and more are a map.
fn caller<'a>(gate: &Gate, pool: &'a ThreadPool, items: &'a [u32]) -> Task<'a, Vec<u32>> {
    let work = work_after(gate);
    Task::new("caller", async move {
        match *items {
            [item] => vec![on_pool(pool, Box::new(move || work(item)) as Job).await],
            _ => map_async(pool, items.to_vec(), work).await,
        }
    })
}

const NEVER_FINISHED: &str = "The caller never finished, though nothing held the work up. Can the \
    work end between a poll's look for the result and its storing of the waker? Can two items \
    that end at once each leave the wake to the other?";
const TOO_SOON: &str = "The result came before the work had ended. Is the receiver awaited?";

fn require_the_outcome(caller: &mut Task<'_, Vec<u32>>, items: &[u32]) {
    let outcome = catch_unwind(AssertUnwindSafe(|| finish(caller)));
    if items.contains(&0) {
        return require_the_payload(outcome.map(drop));
    }
    require_eq!(
        outcome.ok().as_deref(),
        Some(items),
        "The caller did not get the results of its work, in order. Can it go on before they have \
         all been stored? `None` stands for a panic."
    );
}

#[check(stage = 3, points = 1, seconds = 10)]
fn two_threads_may_reach_for_the_next_item() {
    if_stuck("`map_blocking` never returned. Can it miss the end of its last item?");
    explore(
        2,
        Box::new(|pool| {
            let gate = Gate::new("the way for the items to end");
            let results = std::thread::scope(|scope| {
                scope.spawn(|| {
                    settled(|| ());
                    gate.open();
                });
                let map = || map_blocking(pool, &[7, 8, 9], work_after(&gate));
                catch_unwind(AssertUnwindSafe(map)).ok()
            });
            require_eq!(
                results,
                Some(vec![7, 8, 9]),
                "`map_blocking` did not give one result for each item, in order. Can two threads \
             take the same item, or the same place for a result? `None` stands for a panic."
            );
        }),
    );
}

#[check(stage = 4, points = 1, seconds = 10)]
fn a_job_may_end_in_the_middle_of_a_poll() {
    if_stuck(NEVER_FINISHED);
    for (items, polled) in [(&[7][..], false), (&[0], true), (&[7, 8], false), (&[7, 8], true)] {
        explore(
            1,
            Box::new(move |pool| {
                let gate = Gate::new("the way for the work to end");
                let mut caller = caller(&gate, pool, items);
                require!(!polled || settled(|| caller.poll()).is_pending(), TOO_SOON);
                race::two(
                    ("await", || require_the_outcome(&mut caller, items)),
                    ("let the work end", || gate.open()),
                );
            }),
        );
    }
    // It takes two pauses for the first poll to meet a job that has stored half of its outcome.
    let at_once: Scene = Box::new(|pool| {
        let gate = Gate::new("the way for the work to end");
        race::calmly(|| gate.open());
        require_the_outcome(&mut caller(&gate, pool, &[0]), &[0]);
    });
    scene::explore_deeply(Tasks::Together, with_a_pool(1, at_once));
}

#[check(stage = 4, points = 1, seconds = 10)]
fn two_items_may_end_at_once() {
    if_stuck(NEVER_FINISHED);
    for items in [&[7, 8], &[7, 0]] {
        explore(
            2,
            Box::new(move |pool| {
                let gate = Gate::new("the way for the items to end");
                let mut caller = caller(&gate, pool, items);
                require!(settled(|| caller.poll()).is_pending(), TOO_SOON);
                gate.open();
                require_the_outcome(&mut caller, items);
            }),
        );
    }
}

#[check(stage = 4, points = 1, seconds = 10)]
fn a_caller_may_leave_as_its_job_ends() {
    if_stuck("A poll or a drop of the caller's future did not return. Does it wait for the job?");
    explore(
        1,
        Box::new(|pool| {
            let gate = Gate::new("the way for the job to end");
            let mut caller = caller(&gate, pool, &[7]);
            let _ = settled(|| caller.poll());
            race::two(("drop the caller", || drop(caller)), ("let the job end", || gate.open()));
        }),
    );
}
