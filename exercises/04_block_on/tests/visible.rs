//! The visible checks. `cargo test` in this folder runs them on your answer.

use block_on::block_on;
use probe::{check, if_stuck, note, require_eq, spy, wakes, yield_times};

/// Nothing ever wakes a future that is ready at once.
#[check(stage = 1, points = 2)]
fn returns_the_output() {
    if_stuck(
        "The future needs only one poll and no wake, and `block_on` did not return. Do you poll \
         before you sleep, and return on `Ready`?",
    );
    note("call `block_on`");
    let output: u32 = block_on(spy("future", async { 6 * 7 }).0);
    require_eq!(
        output,
        42,
        "`block_on` must return the future's output. Does it return what is inside the `Ready`?"
    );
}

/// A future that yields calls the waker before it returns `Pending`.
#[check(stage = 1, points = 3)]
fn a_wake_during_the_poll_is_remembered() {
    if_stuck(
        "The future called the waker during its poll, and `block_on` never returned. Does the \
         waker in the `Context` set the very flag that you test before you sleep? Is that flag \
         cleared after the poll, or is a lock held during it?",
    );
    let () = block_on(spy("future", yield_times(3)).0);
}

/// Here each wake comes from another thread, and only once yours is asleep.
#[check(stage = 2, points = 3, in_turns)]
fn sleeps_until_it_is_woken() {
    if_stuck(
        "Another thread called the waker, and `block_on` slept on. Does the waker rouse the thread \
         that called `block_on`, and not the one that calls `wake`? Does it set its flag first?",
    );
    let (future, _) = spy("future", async {
        wakes::once_asleep().await;
        wakes::once_asleep().await;
    });
    let () = block_on(future);
}

/// A blocking channel inside `poll` would do the same.
#[check(stage = 3, points = 2)]
fn the_future_may_park_the_thread() {
    if_stuck(
        "The future parked the thread after a wake, and `block_on` never returned. Is the park \
         token your only record of the wake? Anything on this thread can use it up, so keep a flag \
         of your own next to it.",
    );
    let () = block_on(spy("future", wakes::before_a_park()).0);
}
