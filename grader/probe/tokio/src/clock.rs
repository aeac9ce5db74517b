//! Waiting on the paused clock, and reading it.

use std::cell::Cell;
use std::time::Duration;

use probe::{acting_as, note, note_cause, spy};
use tokio::time::Instant;

/// Tokio rounds each deadline up to a millisecond, and an answer may wait in
/// several steps.
const ROUNDING: Duration = Duration::from_millis(3);

thread_local! {
    /// When the check on this thread began, and the time that its trace last told.
    static TOLD: Cell<Option<(Instant, Duration)>> = const { Cell::new(None) };
}

/// While this lives, the trace tells how far the paused clock has moved.
pub(crate) struct Stopwatch;

/// `count` milliseconds.
pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// Sleeps for `count` milliseconds of tokio's clock, from its first poll.
pub async fn pause(count: u64) {
    tokio::time::sleep(ms(count)).await;
}

/// Whether `took` is `expected`, or late by no more than rounding explains.
pub fn on_time(took: Duration, expected: Duration) -> bool {
    (expected..=expected + ROUNDING).contains(&took)
}

/// Awaits `future`, and also returns how far tokio's clock moved meanwhile.
/// Its polls are traced in the lane `name`.
pub async fn timed<T>(name: &str, future: impl Future<Output = T>) -> (T, Duration) {
    let start = Instant::now();
    (spy(name, future).0.await, start.elapsed())
}

/// Adds the time to the trace, if it has moved.
pub(crate) fn note_the_time() {
    tell(|text| {
        acting_as("tokio", || note(text));
        true
    });
}

/// The same, if that has woken anyone. On its way to a far deadline, the clock also stops for nothing.
pub(crate) fn note_the_time_of_wakes() {
    tell(|text| note_cause("tokio", text));
}

fn tell(note: impl FnOnce(String) -> bool) {
    let Some((start, told)) = TOLD.get() else { return };
    let now = start.elapsed();
    if now > told && note(format!("the clock reaches {} ms", now.as_millis())) {
        TOLD.set(Some((start, now)));
    }
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        TOLD.set(Some((Instant::now(), Duration::ZERO)));
        Self
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        TOLD.set(None);
    }
}
