//! Runs checks on a single-threaded tokio runtime, and race checks on several threads.
//!
//! This is a crate of its own so that the exercises which use only `std` never
//! wait for tokio to build or load.

#![deny(unsafe_code, missing_docs)]

mod clock;
mod pool;
pub mod scene;
mod spawn;
pub mod suite;
mod tasks;

pub use clock::{ms, on_time, pause, timed};
pub use pool::{PoolPlug, require_sleeps_until, with_one_blocking_thread};

pub use spawn::{Spawned, spawn};
#[doc(hidden)]
pub use tasks::follow_tasks;

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use probe::acting_as;
use tokio::runtime::Builder;
use tokio::sync::Notify;

/// The paused clock gets here only once nothing else is left to happen.
const END_OF_TIME: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// Tokio's own 512 is more threads than a check may have. On a busy machine even quick jobs
/// pile up, and the pool would grow past that limit.
const MOST_BLOCKING_THREADS: usize = 200;

tokio::task_local! {
    static WENT_IDLE: Arc<Notify>;
}

/// Runs `check` on a paused clock, which jumps ahead whenever every task is
/// waiting. This is what `#[check] async fn` uses.
///
/// Keep real threads, sockets and `spawn_blocking` away from it.
pub fn paused(check: impl Future<Output = ()>) {
    run_paused(pin!(check));
}

/// Runs `check` on the real clock, with I/O enabled.
pub fn real_time(check: impl Future<Output = ()>) {
    run_in_real_time(pin!(check));
}

/// Lets every spawned task run until all are waiting, without moving the clock.
///
/// Await it in the check's own body, not in a task.
pub async fn until_idle() {
    WENT_IDLE.with(Arc::clone).notified().await;
}

// Not generic, so that tokio's runtime is compiled here and not on every save.
fn run_paused(check: Pin<&mut dyn Future<Output = ()>>) {
    let mut check = followed(check);
    let bounded = pin!(async {
        let _stopwatch = clock::Stopwatch::start();
        let check = poll_fn(|context| {
            clock::note_the_time();
            check.as_mut().poll(context)
        });
        // The clock first: one last poll of the check would make good a lost wake.
        tokio::select! {
            biased;
            () = tokio::time::sleep(END_OF_TIME) => probe::give_up(),
            () = check => {}
        }
    });
    run(builder().enable_time().start_paused(true), bounded);
}

fn run_in_real_time(check: Pin<&mut dyn Future<Output = ()>>) {
    run(builder().enable_all(), followed(check).as_mut());
}

/// In a run for a trace, the check has a lane for as long as it waits in the answer.
fn followed<'a>(
    check: Pin<&'a mut (dyn Future<Output = ()> + '_)>,
) -> Pin<Box<dyn Future<Output = ()> + 'a>> {
    if probe::is_detailed() { Box::pin(probe::as_the_check(check)) } else { Box::pin(check) }
}

fn builder() -> Builder {
    let mut builder = Builder::new_current_thread();
    builder.max_blocking_threads(MOST_BLOCKING_THREADS);
    builder
}

fn run(builder: &mut Builder, mut check: Pin<&mut dyn Future<Output = ()>>) {
    let went_idle = Arc::new(Notify::new());
    let notifier = Arc::clone(&went_idle);
    builder.on_thread_park(move || notifier.notify_waiters());
    builder.on_thread_unpark(clock::note_the_time_of_wakes);
    // Under the grader, `select!` draws the same lots in every run, so an answer has one verdict.
    #[cfg(tokio_unstable)]
    builder.rng_seed(tokio::runtime::RngSeed::from_bytes(b"wakelab"));
    follow_tasks();
    let runtime = builder.build().expect("a runtime can start");
    let check = poll_fn(|context| acting_as("check", || check.as_mut().poll(context)));
    acting_as("tokio", || runtime.block_on(WENT_IDLE.scope(went_idle, check)));
    // A plain drop would wait for blocking jobs that the check left at a gate.
    runtime.shutdown_background();
}

#[cfg(test)]
mod tests {
    use tokio::time::{Instant, sleep};

    use super::*;

    #[test]
    fn until_idle_runs_tasks_and_leaves_the_clock_alone() {
        paused(async {
            let start = Instant::now();
            let sleeper = tokio::spawn(sleep(Duration::from_millis(1)));
            let busy = tokio::spawn(async {
                for _ in 0..1000 {
                    tokio::task::yield_now().await;
                }
            });
            until_idle().await;
            assert!(busy.is_finished());
            assert!(!sleeper.is_finished());
            assert_eq!(start.elapsed(), Duration::ZERO);
        });
    }

    #[test]
    #[should_panic(expected = "nobody sent")]
    fn a_stuck_check_fails_with_its_diagnosis() {
        paused(async {
            probe::if_stuck("nobody sent");
            std::future::pending().await
        });
    }
}
