//! What the visible and hidden checks share.

use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use probe::threads::until_asleep;
use probe::{fail, if_stuck, note, require};
use tokio::task::JoinError;

pub type Counter = Arc<Mutex<u64>>;
pub type Round = Pin<Box<dyn Future<Output = u64> + Send>>;
/// Every check's work has this one type, so that `count` is compiled once.
pub type Work = Arc<dyn Fn(usize) -> Round + Send + Sync>;

pub fn counter(start: u64) -> Counter {
    Arc::new(Mutex::new(start))
}

pub async fn try_count(
    counter: &Counter,
    tasks: usize,
    rounds: u64,
    work: Work,
) -> Result<(), JoinError> {
    if_stuck(
        "`count` never returned. Does a task block its thread, on the lock or in a `block_on`, \
         while it waits for `work`? Can `count` miss the end of a task?",
    );
    note(format!("call `count` for {tasks} tasks of {rounds} rounds"));
    shared_counter::count(Arc::clone(counter), tasks, rounds, move |index| work(index)).await
}

pub async fn count(counter: &Counter, tasks: usize, rounds: u64, work: Work) {
    let result = try_count(counter, tasks, rounds, work).await;
    note("`count` has returned");
    require!(
        result.is_ok(),
        "`count` returned an error, though `work` never panicked. Does your own code in a task \
         panic, or is a task aborted?",
        "{result:?}"
    );
}

/// For work that panics, which `count` must not pass on.
pub async fn count_despite_a_panic(
    counter: &Counter,
    tasks: usize,
    rounds: u64,
    work: Work,
) -> Result<(), JoinError> {
    let counting = AssertUnwindSafe(try_count(counter, tasks, rounds, work));
    let Ok(result) = counting.catch_unwind().await else {
        fail!(
            "`work` panicked, and so did `count`. Does it return the `JoinError`, instead of \
             unwrapping it? Does it call `work` only inside the tasks?"
        )
    };
    note(if result.is_ok() { "`count` returns `Ok`" } else { "`count` returns an error" });
    result
}

/// Reads the counter at a moment when no task has a reason to hold its lock.
pub fn read(counter: &Counter) -> u64 {
    // Another thread may be in the middle of an update, so look twice.
    let second_look = |_| {
        let _ = until_asleep();
        counter.try_lock()
    };
    match counter.try_lock().or_else(second_look) {
        Ok(total) => {
            note(format!("the counter reads {total}"));
            *total
        }
        Err(error) => fail!(
            "The counter was locked, or poisoned, when no task had a result to add. Is the lock \
             held while `work` runs? Await the work first, and only then lock, add and let go.",
            "{error}"
        ),
    }
}
