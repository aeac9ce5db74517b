//! Uses `select!`, keeps its own future of a permit, and retries on fresh clones.

use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until};
use tower::{BoxError, Layer, Service, ServiceExt};

enum Place {
    Unasked,
    Awaited(BoxFuture<'static, OwnedSemaphorePermit>),
    Held(OwnedSemaphorePermit),
}

#[derive(Debug)]
pub struct TimedOut;

impl fmt::Display for TimedOut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the request timed out")
    }
}

impl Error for TimedOut {}

#[derive(Clone)]
pub struct TimeoutLayer {
    limit: Duration,
}

impl TimeoutLayer {
    pub fn new(limit: Duration) -> Self {
        Self { limit }
    }
}

impl<S> Layer<S> for TimeoutLayer {
    type Service = Timeout<S>;

    fn layer(&self, inner: S) -> Timeout<S> {
        Timeout { inner, limit: self.limit }
    }
}

#[derive(Clone)]
pub struct Timeout<S> {
    inner: S,
    limit: Duration,
}

impl<S, R> Service<R> for Timeout<S>
where
    S: Service<R>,
    S::Response: Send + 'static,
    S::Error: Into<BoxError> + Send + 'static,
    S::Future: Send + 'static,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<S::Response, BoxError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(ready!(self.inner.poll_ready(context)).map_err(Into::into))
    }

    fn call(&mut self, request: R) -> Self::Future {
        let deadline = Instant::now() + self.limit;
        let response = self.inner.call(request);
        Box::pin(async move {
            tokio::select! {
                result = response => result.map_err(Into::into),
                () = sleep_until(deadline) => Err(TimedOut.into()),
            }
        })
    }
}

#[derive(Clone)]
pub struct LimitLayer {
    places: usize,
}

impl LimitLayer {
    pub fn new(places: usize) -> Self {
        Self { places }
    }
}

impl<S> Layer<S> for LimitLayer {
    type Service = Limit<S>;

    fn layer(&self, inner: S) -> Limit<S> {
        Limit { inner, places: Arc::new(Semaphore::new(self.places)), place: Place::Unasked }
    }
}

pub struct Limit<S> {
    inner: S,
    places: Arc<Semaphore>,
    place: Place,
}

impl<S: Clone> Clone for Limit<S> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), places: self.places.clone(), place: Place::Unasked }
    }
}

impl<S, R> Service<R> for Limit<S>
where
    S: Service<R>,
    S::Response: Send + 'static,
    S::Error: Send + 'static,
    S::Future: Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        ready!(self.inner.poll_ready(context))?;
        loop {
            self.place = match &mut self.place {
                Place::Unasked => {
                    Place::Awaited(self.places.clone().acquire_owned().map(Result::unwrap).boxed())
                }
                Place::Awaited(permit) => Place::Held(ready!(permit.poll_unpin(context))),
                Place::Held(_) => return Poll::Ready(Ok(())),
            };
        }
    }

    fn call(&mut self, request: R) -> Self::Future {
        let Place::Held(permit) = std::mem::replace(&mut self.place, Place::Unasked) else {
            panic!("not ready")
        };
        self.inner.call(request).inspect(move |_| drop(permit)).boxed()
    }
}

pub trait Repeat: Sized {
    fn repeat(&self) -> Option<Self>;
}

#[derive(Clone)]
pub struct RetryLayer {
    attempts: usize,
}

impl RetryLayer {
    pub fn new(attempts: usize) -> Self {
        Self { attempts }
    }
}

impl<S> Layer<S> for RetryLayer {
    type Service = Retry<S>;

    fn layer(&self, inner: S) -> Retry<S> {
        Retry { inner, attempts: self.attempts }
    }
}

#[derive(Clone)]
pub struct Retry<S> {
    inner: S,
    attempts: usize,
}

impl<S, R> Service<R> for Retry<S>
where
    R: Repeat + Send + 'static,
    S: Service<R> + Clone + Send + 'static,
    S::Response: Send + 'static,
    S::Error: Send + 'static,
    S::Future: Send + 'static,
{
    type Response = S::Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<S::Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: R) -> Self::Future {
        let mut spare = request.repeat();
        let first = self.inner.call(request);
        let (template, mut left) = (self.inner.clone(), self.attempts - 1);
        Box::pin(async move {
            let mut result = first.await;
            while result.is_err()
                && left > 0
                && let Some(request) = spare
            {
                left -= 1;
                spare = request.repeat();
                let fresh = template.clone();
                let mut service = fresh.ready_oneshot().await?;
                result = service.call(request).await;
            }
            result
        })
    }
}
