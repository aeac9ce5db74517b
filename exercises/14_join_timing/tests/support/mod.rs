//! What the visible and hidden checks share.

use std::time::Duration;

use join_timing::{download, in_turn, together};
use probe::{if_stuck, note, require, require_eq};
use probe_tokio::{ms, on_time, timed};

/// Names, and delays in milliseconds.
pub type Jobs = [(&'static str, u64); 3];

pub const NEVER_FINISHED: &str = "The downloads never finished, though `download` works by itself. Does something block the \
     thread that they need, as `block_on` does, or spin while it waits for them?";
pub const WRONG_TEXT: &str = "The text should be the name, \" in \", the whole delay in \
    milliseconds, and \" ms\". Is the number from `as_millis`? If you measure it, is that with \
    tokio's `Instant`? The one in `std` does not follow the paused clock.";

pub async fn require_download(name: &'static str, millis: u64) {
    if_stuck(
        "`download` never finished. Does it block a thread, or spin? Wait with \
         `tokio::time::sleep`, which hands the thread back to the runtime.",
    );
    note(format!("call `download` with a delay of {millis} ms"));
    let (text, took): (String, _) = timed("download", download(name, ms(millis))).await;
    require!(
        millis == 0 || took > Duration::ZERO,
        "`download` returned before tokio's clock had moved. Which sleep does it use? \
         `thread::sleep` stops the thread instead, and a `tokio::time::sleep` does nothing \
         unless it is awaited."
    );
    require!(
        on_time(took, ms(millis)),
        "`download` did not take its delay. Does it await one sleep, of exactly `delay`?",
        "{millis} ms took {took:?}"
    );
    note(format!("it gives {text:?}"));
    require_eq!(text, format!("{name} in {millis} ms"), WRONG_TEXT);
}

pub async fn require_in_turn(jobs: Jobs) {
    if_stuck(NEVER_FINISHED);
    note(format!("call `in_turn` on {jobs:?}"));
    let (results, took) = timed("in_turn", in_turn(with_durations(jobs))).await;
    let sum = ms(jobs.iter().map(|job| job.1).sum());
    require_some_wait(took, sum);
    require!(
        took >= sum,
        "`in_turn` took less than the sum of the delays. Let each download end before the next starts.",
        "{jobs:?} took {took:?}"
    );
    require!(
        on_time(took, sum),
        "`in_turn` took more than the sum of the delays. Is a job downloaded twice, or is there a \
         sleep beside those of `download`?",
        "{jobs:?} took {took:?}"
    );
    require_results(results, jobs);
}

pub async fn require_together(jobs: Jobs) {
    if_stuck(NEVER_FINISHED);
    note(format!("call `together` on {jobs:?}"));
    let (results, took) = timed("together", together(with_durations(jobs))).await;
    let longest = ms(jobs[0].1.max(jobs[1].1).max(jobs[2].1));
    require_some_wait(took, longest);
    require!(
        took >= longest,
        "`together` returned before its longest download had ended. Does it wait for all three? \
         `select!` waits only for the first.",
        "{jobs:?} took {took:?}"
    );
    require!(
        on_time(took, longest),
        "`together` took longer than its longest download. Does one begin only when another has \
         ended? Making a future does not start it: join all three.",
        "{jobs:?} took {took:?}"
    );
    require_results(results, jobs);
}

pub fn with_durations(jobs: Jobs) -> [(&'static str, Duration); 3] {
    jobs.map(|(name, millis)| (name, ms(millis)))
}

fn require_some_wait(took: Duration, expected: Duration) {
    require!(
        expected.is_zero() || !took.is_zero(),
        "The results came with no time passed on tokio's clock. Is a call of `download` awaited \
         for each job?"
    );
}

fn require_results(results: [String; 3], jobs: Jobs) {
    note(format!("it gives {results:?}"));
    let expected = jobs.map(|(name, millis)| format!("{name} in {millis} ms"));
    let diagnosis = if expected.iter().all(|text| results.contains(text)) {
        "The results are not in the order of the jobs. Which one ends first must not matter. Are \
         they collected as they end, or is the tuple taken apart in another order?"
    } else {
        "Each result should be the text that `download` gives for that job. Does each call get \
         its own name and delay?"
    };
    require_eq!(results, expected, diagnosis);
}
