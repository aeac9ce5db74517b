//! The hidden checks: readiness in every layer, and each way in which a place can be lost.

use std::task::Poll;

use middleware::{LimitLayer, RetryLayer, TimeoutLayer};
use probe::{Task, check, if_stuck, note, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{ms, on_time, timed, until_idle};
use tokio::time::sleep;
use tower::{Service, ServiceBuilder};

use crate::visible::support::Reply::{Fails, Never, Succeeds};
use crate::visible::support::{
    Backend, Fault, Outcome, Request, Response, Stack, asking, is_ready, limit, limit_with, retry,
    send, settle, timeout,
};

async fn require_the_readiness_of_the_inside(wrap: fn(&Backend) -> Stack) {
    let backend = Backend::default();
    let gate = backend.become_busy();
    let mut service = wrap(&backend);
    let mut caller = asking("caller", &mut service);
    require!(
        settle(&mut caller).await.is_pending(),
        "The service inside was busy, and yours did not wait. Does `poll_ready` ask it? If the \
         waiting is left to the response, callers can pile up any number of requests."
    );
    gate.open();
    until_idle().await;
    require!(
        caller.was_woken() && matches!(settle(&mut caller).await, Poll::Ready(Ok(()))),
        "The service inside had room again, and the caller was not woken, or yours was still not \
         ready. Do you ask that very service, with the caller's context? Does a second poll wait \
         for something that the first one already took?"
    );

    let backend = Backend::default();
    backend.die();
    let answer = settle(&mut asking("caller", &mut wrap(&backend))).await;
    require_eq!(
        answer.map(|result| result.err().map(|error| Outcome::from(Err(error)))),
        Poll::Ready(Some(Outcome::Failed(Fault::Dead))),
        "The `poll_ready` of the service inside failed, and yours did not give that error. Is its \
         result dropped after `ready!`?"
    );
}

#[check(stage = 1, points = 1)]
async fn a_timeout_is_as_ready_as_its_inside() {
    require_the_readiness_of_the_inside(|backend| timeout(backend, 100)).await;
}

#[check(stage = 1, points = 1)]
async fn the_clock_starts_at_the_call() {
    let mut service = timeout(&Backend::default(), 100);
    is_ready(&mut service).await;
    sleep(ms(30)).await;
    note("the call, which is first polled 40 ms later");
    let response = service.call(Request::Look);
    sleep(ms(40)).await;
    let (_, took) = timed("response", response).await;
    require!(
        took >= ms(60),
        "The response timed out sooner than its limit after `call`. Does the clock start in \
         `poll_ready`?"
    );
    require!(
        on_time(took, ms(60)),
        "The response was first polled a while after `call`, and timed out that much late. Is the \
         timer made inside the `async` block? That runs only at the first poll."
    );
}

#[check(stage = 2, points = 1)]
async fn a_ready_service_has_exactly_one_place() {
    let mut first = limit(&Backend::default(), 2);
    for _ in 0..3 {
        require!(
            is_ready(&mut first).await,
            "A service that was ready was asked again, and was ready no more. Does each \
             `poll_ready` take another permit?"
        );
    }
    let (mut second, mut third) = (first.clone(), first.clone());
    require!(
        is_ready(&mut second).await,
        "One of two places was reserved, and a clone could not get the other. Does each \
         `poll_ready` take another permit?"
    );
    require!(
        !is_ready(&mut third).await,
        "Two clones had each reserved one of two places, and a third was ready too. Do clones \
         share one semaphore? Is the permit taken in `poll_ready`, and left out of a clone?"
    );
    require!(
        is_ready(&mut first).await,
        "A service that was ready was asked again while a clone waited, and was ready no more. \
         Does `poll_ready` look for a permit even when it has one?"
    );
}

#[check(stage = 2, points = 1)]
async fn a_limit_is_no_readier_than_its_inside() {
    require_the_readiness_of_the_inside(|backend| limit(backend, 1)).await;
}

#[check(stage = 2, points = 1)]
async fn a_place_always_comes_back() {
    let mut service = limit(&Backend::with(&[Fails(5)]), 1);
    let result = send(&mut service, Request::Look).await.await;
    require_eq!(
        Outcome::from(result),
        Outcome::Failed(Fault::OfCall(1)),
        "The service inside failed, and the response did not give its error."
    );
    require!(
        is_ready(&mut service).await,
        "A response failed, and its place did not come back. Is it given back by a line that `?` \
         skips? Let the permit's drop do it."
    );

    for is_polled in [true, false] {
        let mut response = Task::new("response", service.call(Request::Look));
        if is_polled {
            let _ = settle(&mut response).await;
        }
        note("the response is cancelled");
        drop(response);
        require!(
            is_ready(&mut service).await,
            "A response was dropped, midway or before its first poll, and its place did not come \
             back. Is it given back by a line after the `.await`, or held by a spawned task? Let \
             the future own the permit."
        );
    }

    let (mut impatient, mut patient) = (service.clone(), service.clone());
    is_ready(&mut impatient).await;
    let mut waiting = asking("patient", &mut patient);
    let _ = settle(&mut waiting).await;
    note("the clone with the place is dropped, and then the first that waited for it");
    drop((service, impatient));
    until_idle().await;
    require!(
        waiting.was_woken() && settle(&mut waiting).await.is_ready(),
        "A clone that was ready was dropped with no call, and so was one that waited. The next in \
         line did not get the place. Does the service own its permit? Does a wake go only to a \
         waiter that has left?"
    );
}

#[check(stage = 2, points = 1)]
async fn each_wrapped_service_has_its_own_places() {
    let layer = LimitLayer::new(1);
    let _busy = send(&mut limit_with(&layer, &Backend::default()), Request::Look).await;
    require!(
        is_ready(&mut limit_with(&layer, &Backend::default())).await,
        "One layer wrapped two services, and a request to one held up the other. Is the semaphore \
         made in `LimitLayer::new`, and not in `layer`?"
    );
}

/// Takes a place in a race scene.
fn occupy(service: &Stack) -> Response {
    let mut service = service.clone();
    settled(|| {
        let _ = finish(&mut asking("set-up", &mut service));
        service.call(Request::Look)
    })
}

#[check(stage = 2, points = 1, seconds = 10)]
fn clones_may_meet_on_two_threads() {
    if_stuck("A place came free on another thread, and a caller that wanted it was left waiting.");
    scene::explore(Tasks::Together, || {
        let mut first = limit(&Backend::default(), 1);
        let mut second = first.clone();
        let (first_is_ready, second_is_ready) = scene::two(
            ("first asks", || asking("first", &mut first).poll().is_ready()),
            ("second asks", || asking("second", &mut second).poll().is_ready()),
        );
        require!(
            !(first_is_ready && second_is_ready),
            "Two clones asked for the only place at once, and both were ready."
        );
    });
    scene::explore(Tasks::Together, || {
        let mut service = limit(&Backend::default(), 1);
        let response = occupy(&service);
        let _ = scene::two(
            ("ask", || finish(&mut asking("caller", &mut service))),
            ("drop the response", || drop(response)),
        );
    });
    scene::explore(Tasks::Together, || {
        let mut patient = limit(&Backend::default(), 1);
        let (response, mut impatient) = (occupy(&patient), patient.clone());
        let _ = settled(|| asking("impatient", &mut impatient).poll());
        let mut waiting = asking("patient", &mut patient);
        let _ = settled(|| waiting.poll());
        scene::two(("give up", || drop(impatient)), ("drop the response", || drop(response)));
        waiting.wait_for_wake();
        let _ = finish(&mut waiting);
    });
    scene::explore(Tasks::Together, || {
        let service = limit(&Backend::default(), 2);
        let (first, second) = (occupy(&service), occupy(&service));
        scene::two(("drop one", || drop(first)), ("drop the other", || drop(second)));
        let _both = (occupy(&service), occupy(&service));
    });
}

#[check(stage = 3, points = 1)]
async fn a_retry_is_as_ready_as_its_inside() {
    require_the_readiness_of_the_inside(|backend| retry(backend, 3)).await;
}

#[check(stage = 3, points = 1)]
async fn the_first_attempt_uses_the_reservation() {
    let backend = Backend::default();
    let mut service = retry(&backend, 3);
    is_ready(&mut service).await;
    let _gate = backend.become_busy();
    let mut response = Task::new("response", service.call(Request::Look));
    let _ = settle(&mut response).await;
    require!(
        backend.calls() == 1,
        "The service inside had reserved its last place for this request, which was never sent. \
         Does the future wait for a clone to be ready, while the place stays with the original? \
         Send the first attempt through the one that `poll_ready` asked."
    );
}

#[check(stage = 3, points = 1)]
async fn a_later_attempt_waits_for_readiness() {
    let backend = Backend::with(&[Fails(5), Succeeds(5)]);
    let mut response = send(&mut retry(&backend, 3), Request::Look).await;
    let gate = backend.become_busy();
    require!(
        tokio::time::timeout(ms(50), &mut response).await.is_err(),
        "The first attempt failed while the service inside was busy, and the response ended. Does \
         it ask only once whether that is ready? Await `ready`."
    );
    if_stuck("The service inside had room again, and the second attempt was never made.");
    gate.open();
    require_eq!(
        Outcome::from(response.await),
        Outcome::ResponseTo(2),
        "The second attempt had to wait and then succeeded, and that was not the response."
    );

    for (attempts, request, expected) in [
        (3, Request::Look, Fault::Dead),
        (1, Request::Look, Fault::OfCall(1)),
        (3, Request::Pay, Fault::OfCall(1)),
    ] {
        let backend = Backend::with(&[Fails(5)]);
        let response = send(&mut retry(&backend, attempts), request).await;
        backend.die();
        require_eq!(
            Outcome::from(response.await),
            Outcome::Failed(expected),
            "The service inside died during an attempt. The response should be the error of \
             `ready` if another attempt was due, and otherwise that of the attempt. Is the result \
             of `ready` dropped? Is it awaited even with no attempt or no spare left?"
        );
    }
}

#[check(stage = 3, points = 1)]
async fn the_three_layers_stack() {
    if_stuck(
        "A retry over a limit of one place never ended. Does it wait for a place while it still \
         holds one, in a failed attempt's future or in another clone that is ready?",
    );
    let backend = Backend::with(&[Never, Fails(10), Succeeds(10), Fails(10), Fails(10), Never]);
    let mut service = Stack::new(
        ServiceBuilder::new()
            .layer(RetryLayer::new(3))
            .layer(LimitLayer::new(1))
            .layer(TimeoutLayer::new(ms(100)))
            .service(backend.client()),
    );
    for expected in [Outcome::ResponseTo(3), Outcome::TimedOut] {
        let (result, took) = timed("response", send(&mut service, Request::Look).await).await;
        require_eq!(
            Outcome::from(result),
            expected,
            "Two requests went through the stack in turn, and did not each get three attempts. \
             Is the count kept in the service, and not in each response?"
        );
        require!(
            on_time(took, ms(120)),
            "Three attempts took longer than their sum. Do you sleep between them?"
        );
    }

    let mut response = Task::new("response", send(&mut service, Request::Look).await);
    let _ = settle(&mut response).await;
    note("the response is cancelled");
    drop(response);
    until_idle().await;
    require!(
        backend.responses.alive() == 0,
        "A response was dropped, and its attempt goes on. Do the attempts run in a spawned task?"
    );
}
