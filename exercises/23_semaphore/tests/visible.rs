//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::task::{Context, Poll};

use probe::{CountingWaker, Gate, Task, block_on, check, note, require, require_eq};
use semaphore::Semaphore;
use support::{collect, queue, take};

#[check(stage = 1, points = 1)]
fn permits_run_out_and_come_back() {
    let too_many = "There were more permits than the semaphore was made with. Is one taken from \
                    the count for each `Permit`? Is a `Permit` made where none is free, as \
                    `then_some` does? Its drop gives one back.";
    note("a newcomer calls `try_acquire`");
    require!(Semaphore::new(0).try_acquire().is_none(), too_many);
    let database = Semaphore::new(2);
    for _ in 0..3 {
        let _both = (take(&database), block_on(database.acquire()));
        note("a newcomer calls `try_acquire`");
        require!(database.try_acquire().is_none(), too_many);
    }
}

#[check(stage = 2, points = 2)]
fn a_release_wakes_the_waiter() {
    let database = Semaphore::new(1);
    let held = take(&database);
    let mut waiter = queue("waiter", &database);
    note("release a permit");
    drop(held);
    let _permit = collect(
        &mut waiter,
        "A permit was released, and the waiter was not woken to get it. Does a pending poll queue \
         its waker, and does the drop of a `Permit` wake the first in the queue?",
    );
    note("a newcomer calls `try_acquire`");
    require!(
        database.try_acquire().is_none(),
        "The waiter has the only permit, and `try_acquire` got another. Is a permit that goes to a \
         waiter also counted as free?"
    );
    drop(waiter);
    note("a newcomer calls `try_acquire`");
    require!(
        database.try_acquire().is_none(),
        "A finished `Acquire` gave a permit back when it was dropped. From `Ready` \
         on, that is the job of the `Permit`."
    );
}

/// This is how a server would use it: `database.run(query).await`.
#[check(stage = 3, points = 2)]
fn run_holds_its_permit_for_the_whole_job() {
    let (database, reply) = (Semaphore::new(2), Gate::new("the way for the jobs to finish"));
    let query = || async {
        note("its job begins");
        reply.wait().await;
        7
    };
    let mut queries = ["a", "b", "c"].map(|name| Task::new(name, database.run(query())));
    for query in &mut queries {
        let _ = query.run_until_stalled();
    }
    require!(
        reply.waiting() <= 2,
        "Three jobs ran on two permits. Does `run` wait for a permit? Is it released before the \
         job ends? Bind it to a name, as `let _ =` drops it at once."
    );
    require!(
        reply.waiting() == 2,
        "A job did not start, though a permit was free. Does `run` take one permit, and then \
         await the job?"
    );
    reply.open();
    for query in &mut queries {
        require_eq!(
            query.run_until_stalled(),
            Poll::Ready(7),
            "`run` must give the job's output. Does the end of one job release its permit, and \
             wake the next?"
        );
    }
    let _both = (take(&database), take(&database));
}

/// A request that times out drops its `Acquire`.
#[check(stage = 4, points = 1)]
fn a_cancelled_waiter_leaves_the_queue() {
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let waker = CountingWaker::new("cancelled");
    let mut cancelled = Box::pin(semaphore.acquire());
    note("poll a waiter");
    let _ = cancelled.as_mut().poll(&mut Context::from_waker(waker.waker()));
    let mut next = queue("next", &semaphore);
    note("drop that waiter");
    drop(cancelled);
    require!(
        waker.clones() == 0,
        "A dropped waiter's waker is still in the queue, and keeps its task in \
         memory. Remove the entry in `Drop`."
    );
    require!(
        next.run_until_stalled().is_pending(),
        "A dropped waiter gave back a permit that it never had. Does its `Drop` tell a waiter \
         that is still queued from one whose turn has come?"
    );
    note("release a permit");
    drop(held);
    let _permit = collect(
        &mut next,
        "A waiter left the queue, and the next release did not reach the one behind it. Did the \
         permit go to the one that left?",
    );
}
