//! Ordering and counting real threads, with no stopwatch.
//!
//! On Linux the grader reads each thread's state from the kernel, so these are
//! exact however busy the machine is. Elsewhere, and under plain `cargo test`,
//! they nap and look at CPU time and atomics, which errs in the answer's favour.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use probe_scheduler::is_scheduled;

use crate::protocol::Request;
use crate::{link, settle};

/// Counts each start and each end, so it is odd in between.
static OTHER_TESTS_DOINGS: AtomicUsize = AtomicUsize::new(0);

/// Waits until every other thread has ended or is blocked.
///
/// Use it to let a rival run as far as it can, or to act only once the answer
/// has gone to sleep. Returns `false` if some thread spins instead. Only one
/// thread at a time may wait here or in [`until_idle`].
#[must_use]
pub fn until_asleep() -> bool {
    if is_scheduled() {
        return probe_scheduler::until_asleep();
    }
    link::to_assistant()
        .map_or_else(settle::until_asleep, |grader| grader.ask(Request::UntilAsleep).yes)
}

/// Like [`until_asleep`], and the threads must also stay asleep: `false` if
/// one keeps waking on a timer.
///
/// It returns at once if no thread waits with a timeout. If one does, it
/// watches for just over a second. In a [`race`](crate::race) scene it takes no
/// time, and sees even the slowest timer.
#[must_use]
pub fn until_idle() -> bool {
    static HAS_WATCHED: AtomicBool = AtomicBool::new(false);
    until_idle_watching(&HAS_WATCHED)
}

/// Like [`until_idle`], with the caller's own note of whether it has had its long watch.
pub(crate) fn until_idle_watching(has_watched: &AtomicBool) -> bool {
    if is_scheduled() {
        return probe_scheduler::until_idle();
    }
    if let Some(grader) = link::to_assistant() {
        return grader.ask(Request::UntilIdle).yes;
    }
    // Nothing shows whether a thread waits with a timeout, and a scene would watch in every run.
    let is_first = link::to_grader().is_some() && !has_watched.swap(true, SeqCst);
    settle::until_idle(if is_first { settle::LONG_WATCH } else { settle::SHORT_WATCH })
}

/// How many threads were started, by any thread, while `work` ran.
pub fn started_during(work: impl FnOnce()) -> u64 {
    // `cargo test` may be just starting the thread of its next test.
    let _ = until_asleep();
    let (doings, before) = (OTHER_TESTS_DOINGS.load(SeqCst), next_thread_number());
    work();
    let started = next_thread_number() - before - 1;
    let was_alone = doings % 2 == 0 && doings == OTHER_TESTS_DOINGS.load(SeqCst);
    if was_alone { started } else { 0 }
}

/// Under `cargo test`, does the `work` of a test that is no check, and that may start
/// threads. [`started_during`] cannot count meanwhile, and errs in the answer's favour.
#[doc(hidden)]
pub fn beside_the_checks(work: impl FnOnce()) {
    OTHER_TESTS_DOINGS.fetch_add(1, SeqCst);
    work();
    OTHER_TESTS_DOINGS.fetch_add(1, SeqCst);
}

/// The standard library numbers threads in the order that they start. Unlike a
/// list of live threads, that counts short-lived ones, and on every system.
fn next_thread_number() -> u64 {
    let id = thread::spawn(|| thread::current().id()).join().expect("it cannot panic");
    let id = format!("{id:?}");
    let number = id.trim_matches(|c: char| !c.is_ascii_digit());
    number.parse().expect("a thread's id prints as a number")
}
