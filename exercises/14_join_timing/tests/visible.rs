//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use join_timing::in_background;
use probe::{check, if_stuck, note, require, require_eq};
use probe_tokio::{ms, on_time, timed};
use support::{
    Jobs, NEVER_FINISHED, WRONG_TEXT, require_download, require_in_turn, require_together,
};

const PAGE: Jobs = [("a", 30), ("b", 10), ("c", 20)];

/// The clock is paused, so only a wait that tokio knows about can move it.
#[check(stage = 1, points = 2)]
async fn download_waits_on_tokios_clock() {
    require_download("logo", 25).await;
}

/// 30 + 10 + 20 ms.
#[check(stage = 2, points = 2)]
async fn in_turn_takes_the_sum() {
    require_in_turn(PAGE).await;
}

/// The same jobs in 30 ms.
#[check(stage = 3, points = 2)]
async fn together_takes_the_longest() {
    require_together(PAGE).await;
}

/// A handle is a future of the task's result.
#[check(stage = 4, points = 2)]
async fn the_handle_gives_the_download() {
    if_stuck(NEVER_FINISHED);
    note("call `in_background` for 40 ms, and await its handle");
    let (result, took) = timed("handle", in_background("video", ms(40))).await;
    require!(
        on_time(took, ms(40)),
        "The background download did not take its delay on tokio's clock. Spawn a task that \
         awaits `download`.",
        "40 ms took {took:?}"
    );
    require_eq!(result.ok(), Some(String::from("video in 40 ms")), WRONG_TEXT);
}
