//! The hidden checks: one for each rule of the lesson.

use join_timing::{download, in_background, together};
use probe::{check, if_stuck, note, require, require_eq};
use probe_tokio::{ms, timed};
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::visible::support::{
    Jobs, NEVER_FINISHED, WRONG_TEXT, require_download, require_in_turn, require_together,
    with_durations,
};

/// Every order of three delays, then ties, repeated names and no wait at all.
const JOBS: [Jobs; 10] = [
    [("x", 10), ("y", 25), ("z", 45)],
    [("z", 10), ("y", 45), ("x", 25)],
    [("y", 25), ("x", 10), ("z", 45)],
    [("x", 25), ("z", 45), ("y", 10)],
    [("y", 45), ("z", 10), ("x", 25)],
    [("z", 45), ("x", 25), ("y", 10)],
    [("same", 20), ("same", 20), ("same", 20)],
    [("same", 2_030), ("same", 0), ("", 1_010)],
    [("c", 0), ("b", 15), ("a", 0)],
    [("c", 0), ("b", 0), ("a", 0)],
];

#[check(stage = 1, points = 2)]
async fn download_takes_any_name_and_delay() {
    for (name, millis) in [("Naïve \"file\" ", 7), ("", 0), ("logo", 1_500), ("backup", 90_001)] {
        require_download(name, millis).await;
    }
    let delay = ms(5) / 2;
    note(format!("call `download` with a delay of {delay:?}"));
    let (_, took) = timed("download", download("icon", delay)).await;
    require!(
        took >= delay,
        "`download` ended early, with a delay that is no whole number of milliseconds. Wait for \
         the delay itself, not a rounded one."
    );
}

#[check(stage = 2, points = 1)]
async fn in_turn_handles_any_jobs() {
    for jobs in JOBS {
        require_in_turn(jobs).await;
    }
}

#[check(stage = 3, points = 3)]
async fn together_handles_any_jobs() {
    for jobs in JOBS {
        require_together(jobs).await;
    }
}

/// Tokio numbers tasks in the order that they are spawned. Unlike its metrics,
/// that also counts finished tasks and those of a `LocalSet`.
fn next_task_number() -> u64 {
    tokio::spawn(async {}).id().to_string().parse().expect("a task's id prints as a number")
}

#[check(stage = 3, points = 2)]
async fn together_spawns_no_task() {
    if_stuck(NEVER_FINISHED);
    let before = next_task_number();
    note("call `together`, and count the tasks that are spawned");
    together(with_durations(JOBS[0])).await;
    require!(
        next_task_number() == before + 1,
        "`together` spawned a task. One task can wait for all three downloads: join the futures \
         themselves."
    );
}

#[check(stage = 4, points = 2)]
async fn background_downloads_run_unawaited() {
    if_stuck(NEVER_FINISHED);
    note("call `in_background` for 40 ms and for 20 ms, and await neither");
    let slow: JoinHandle<String> = in_background("slow", ms(40));
    let quick: JoinHandle<String> = in_background("quick", ms(20));
    let early = "A background download ended before its delay had passed on tokio's clock. Does \
        the task await `download`, with the delay that was given?";
    let late = "A background download had not ended after its delay. It must run by itself, \
        whatever else is running, and though nobody awaits its handle. Does `in_background` call \
        `tokio::spawn` at once?";
    sleep(ms(19)).await;
    require!(!quick.is_finished() && !slow.is_finished(), early);
    sleep(ms(6)).await;
    require!(quick.is_finished(), late);
    require!(!slow.is_finished(), early);
    sleep(ms(20)).await;
    require!(slow.is_finished(), late);
    require_eq!(slow.await.ok(), Some(String::from("slow in 40 ms")), WRONG_TEXT);
    require_eq!(quick.await.ok(), Some(String::from("quick in 20 ms")), WRONG_TEXT);
}
