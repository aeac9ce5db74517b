//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use probe::{Log, check, if_stuck, require, require_eq};
use probe_tokio::{ms, on_time, spawn, timed};
use task_group::Failure;
use tokio::time::sleep;

use self::support::{Child, after, group, join, tidy};

#[check(points = 2)]
async fn values_come_in_the_order_of_spawning() {
    if_stuck("Every child ended, and `join` did not. Does its loop end when none is left?");
    let joined = join(group(Vec::new())).await;
    require_eq!(joined, Ok(vec![]), "A group with no child must give an empty `Vec`.");
    let children = vec![after(3000, Ok(1)), after(1000, Ok(2)), after(2000, Ok(3))];
    let joined = join(group(children)).await;
    require!(
        joined != Err(Failure::Overdue),
        "No child failed and the parent was not cancelled, and `join` gave `Overdue`. Does the \
         grace run before any cancellation? Does a child that succeeds cancel the group, as a \
         `drop_guard` does unless it is disarmed?"
    );
    require_eq!(
        joined,
        Ok(vec![1, 2, 3]),
        "Three children succeeded, and `join` did not give their values in the order of spawning. \
         Does it give them as they end?"
    );
}

#[check(stage = 2, points = 2)]
async fn an_error_cancels_the_others_and_join_waits_for_them() {
    if_stuck("One child failed, and another waited for its token for ever. Who cancels it?");
    let log = Log::new();
    let children = vec![tidy(&log, 100), after(10, Err("the cause")), after(5, Ok(1))];
    let (joined, took) = timed("join", join(group(children))).await;
    log.require(
        &["a child begins its clean-up", "a child ends its clean-up"],
        "A child failed, and `join` returned before another had cleaned up. Is that one cancelled \
         through its token, not aborted, and does `join` go on waiting after an error?",
    );
    require_eq!(
        joined,
        Err(Failure::Child("the cause")),
        "One child failed, and another did because it was cancelled. `join` did not give the \
         earlier error. Does a later one replace it, or does the order of spawning decide?"
    );
    require!(on_time(took, ms(110)), "Every child had ended, and `join` went on waiting.");
}

#[check(stage = 3, points = 2)]
async fn a_panic_reaches_the_caller_of_join() {
    let panics: Child = Box::new(|_| {
        Box::pin(async {
            sleep(ms(20)).await;
            std::panic::resume_unwind(Box::new(7_u8))
        })
    });
    let caller = spawn(join(group(vec![after(10, Err("an error")), panics])));
    let payload = caller.await.err().and_then(|error| error.try_into_panic().ok());
    require!(
        payload.is_some(),
        "One child gave an error and another panicked, and `join` did not panic. Is a \
         `JoinError` passed over, or is the error returned first?"
    );
    require!(
        payload.is_some_and(|payload| payload.is::<u8>()),
        "`join` panicked, but not with the child's own payload. Does it `unwrap` the \
         `JoinError`, where it should `resume_unwind`?"
    );
}
