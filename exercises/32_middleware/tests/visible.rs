//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::panic::AssertUnwindSafe;
use std::task::Poll;

use futures::FutureExt;
use probe::{Task, check, fail, if_stuck, note, require, require_eq};
use probe_tokio::{ms, on_time, timed, until_idle};
use support::Reply::{Fails, Never, Succeeds};
use support::{
    Backend, Fault, Outcome, Request, asking, is_ready, limit, retry, send, settle, timeout,
};
use tower::Service;

#[check(stage = 1, points = 2)]
async fn only_a_slow_response_times_out() {
    if_stuck("The service inside never replied, and the response never ended. Is `limit` used?");
    let backend = Backend::with(&[Succeeds(60), Fails(60), Never]);
    let mut service = timeout(&backend, 100);
    for (expected, after) in [
        (Outcome::ResponseTo(1), 60),
        (Outcome::Failed(Fault::OfCall(2)), 60),
        (Outcome::TimedOut, 100),
    ] {
        let (result, took) = timed("response", send(&mut service, Request::Look).await).await;
        require_eq!(
            Outcome::from(result),
            expected,
            "The response was not what came in time from the service inside, or else `TimedOut`. \
             Is the inner error converted with `into`, and tokio's `Elapsed` replaced? Does each \
             call get a deadline of its own?"
        );
        require!(
            on_time(took, ms(after)),
            "The response did not end when its reply came, or else at its limit. Does each call \
             get a deadline of its own?"
        );
    }
    note("one more response is cancelled");
    let _ = tokio::time::timeout(ms(5), send(&mut service, Request::Look).await).await;
    until_idle().await;
    require!(
        backend.responses.alive() == 0,
        "One request timed out and another was cancelled, and the future of one lives on. Was it \
         spawned? Then dropping the response does not stop it."
    );
}

#[check(stage = 2, points = 2)]
async fn a_response_holds_its_place_until_it_ends() {
    let backend = Backend::with(&[Succeeds(10), Never]);
    let mut service = limit(&backend, 2);
    let mut first = Task::new("first", send(&mut service, Request::Look).await);
    let mut second = Task::new("second", send(&mut service, Request::Look).await);
    require!(
        !is_ready(&mut service).await,
        "Both places were in use, and the service was ready for a third request. Is the permit \
         taken in `poll_ready`? Does `call` move it out of the service and into the future? An \
         `async move` block captures only what it uses, and `let _ = permit` is no use."
    );
    let _ = (settle(&mut first).await, settle(&mut second).await);
    let mut third = asking("third", &mut service);
    require!(
        settle(&mut third).await.is_pending(),
        "Two responses had been polled and were still pending, and the service was ready for a \
         third request. Does the future drop its permit before it awaits the response?"
    );

    tokio::time::sleep(ms(20)).await;
    note("the first response ends");
    require_eq!(
        settle(&mut first).await.map(Outcome::from),
        Poll::Ready(Outcome::ResponseTo(1)),
        "The service inside had replied, and the response did not give that reply."
    );
    drop(first);
    until_idle().await;
    require!(
        third.was_woken(),
        "A response ended, and the caller that waited for its place was not woken. Does \
         `poll_ready` use `try_acquire`, or make an `acquire` future and drop it? Neither leaves \
         a waker behind. Or is the permit never dropped?"
    );
    require!(
        settle(&mut third).await.is_ready(),
        "A response ended, and its place did not come back. Is the permit forgotten?"
    );
}

#[check(stage = 3, points = 2)]
async fn a_request_is_tried_until_it_succeeds_or_runs_out() {
    if_stuck(
        "The response never ended. Are there more attempts than were allowed, or another after a \
         success? `attempts` counts the first too.",
    );
    for (attempts, script, expected) in [
        (3, &[Succeeds(5)][..], Outcome::ResponseTo(1)),
        (3, &[Fails(5), Succeeds(5)], Outcome::ResponseTo(2)),
        (3, &[Fails(5), Fails(5), Fails(5)], Outcome::Failed(Fault::OfCall(3))),
        (1, &[Fails(5)], Outcome::Failed(Fault::OfCall(1))),
    ] {
        let backend = Backend::with(script);
        let response = send(&mut retry(&backend, attempts), Request::Look).await;
        require_eq!(
            (Outcome::from(timed("response", response).await.0), backend.calls()),
            (expected, script.len()),
            "The response was not the first success, or else the error of the last attempt allowed. \
             Does the loop stop one short, or keep the first error? Is there a new spare for each \
             attempt?"
        );
    }
}

/// The payment may have gone through, and only its reply been lost.
#[check(stage = 3, points = 1)]
async fn a_payment_is_never_repeated() {
    let backend = Backend::with(&[Fails(5), Succeeds(5)]);
    let mut service = retry(&backend, 3);
    is_ready(&mut service).await;
    let response = async move { service.call(Request::Pay).await };
    let Ok(result) = AssertUnwindSafe(response).catch_unwind().await else {
        fail!(
            "A request that must not be repeated caused a panic. Do you unwrap what `repeat` \
             gives? It may be `None`: then send the request itself, once."
        )
    };
    require_eq!(
        (Outcome::from(result), backend.calls()),
        (Outcome::Failed(Fault::OfCall(1)), 1),
        "A request whose `repeat` gives `None` was not sent exactly once, with its error as the \
         response. Is the request itself sent when there is no spare?"
    );
}
