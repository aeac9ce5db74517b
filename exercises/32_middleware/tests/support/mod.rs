//! What the visible and hidden checks share.

mod backend;

use std::task::Poll;

use futures::future::BoxFuture;
use middleware::{LimitLayer, RetryLayer, TimedOut, TimeoutLayer};
use probe::{Task, fail, require};
use probe_tokio::{ms, until_idle};
use tower::util::BoxCloneService;
use tower::{BoxError, Layer, Service, ServiceExt};

pub use self::backend::{Backend, Fault, Reply, Request};

/// Any of the answer's services, so that the checks are compiled once for all three.
pub type Stack = BoxCloneService<Request, usize, BoxError>;
pub type Response = BoxFuture<'static, Result<usize, BoxError>>;

pub fn timeout(backend: &Backend, millis: u64) -> Stack {
    Stack::new(TimeoutLayer::new(ms(millis)).layer(backend.client()))
}

pub fn limit(backend: &Backend, places: usize) -> Stack {
    limit_with(&LimitLayer::new(places), backend)
}

pub fn limit_with(layer: &LimitLayer, backend: &Backend) -> Stack {
    Stack::new(layer.layer(backend.client()).map_err(BoxError::from))
}

pub fn retry(backend: &Backend, attempts: usize) -> Stack {
    Stack::new(RetryLayer::new(attempts).layer(backend.client()).map_err(BoxError::from))
}

/// A result, in a form that can be compared.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    ResponseTo(usize),
    Failed(Fault),
    TimedOut,
    OtherError(String),
}

impl From<Result<usize, BoxError>> for Outcome {
    fn from(result: Result<usize, BoxError>) -> Self {
        match result {
            Ok(call) => Self::ResponseTo(call),
            Err(error) if error.is::<TimedOut>() => Self::TimedOut,
            Err(error) => match error.downcast_ref() {
                Some(&fault) => Self::Failed(fault),
                None => Self::OtherError(error.to_string()),
            },
        }
    }
}

/// A caller that waits for `service` to be ready.
pub fn asking<'a>(name: &str, service: &'a mut Stack) -> Task<'a, Result<(), BoxError>> {
    Task::new(name, std::future::poll_fn(|context| service.poll_ready(context)))
}

/// Polls `task` for as long as it is woken, without moving the clock.
pub async fn settle<T>(task: &mut Task<'_, T>) -> Poll<T> {
    for _ in 0..100 {
        if let Poll::Ready(output) = task.poll() {
            return Poll::Ready(output);
        }
        until_idle().await;
        if !task.was_woken() {
            return Poll::Pending;
        }
    }
    fail!(
        "The service wakes its caller on every poll, though nothing has changed. That is a busy \
         loop: hand the waker to whatever it is waiting for."
    )
}

pub async fn is_ready(service: &mut Stack) -> bool {
    matches!(settle(&mut asking("ready?", service)).await, Poll::Ready(Ok(())))
}

/// Sends a request to a service that has every reason to be ready.
pub async fn send(service: &mut Stack, request: Request) -> Response {
    require!(
        is_ready(service).await,
        "The service was not ready, though the one inside was, and no limit had been reached."
    );
    service.call(request)
}
