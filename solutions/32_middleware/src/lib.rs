//! Three pieces of middleware for any tower service.

use std::error::Error;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;
use std::{fmt, mem};

use futures::future::BoxFuture;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_util::sync::PollSemaphore;
use tower::{BoxError, Layer, Service, ServiceExt};

/// The error of a [`Timeout`] whose time is up.
#[derive(Debug)]
pub struct TimedOut;

impl fmt::Display for TimedOut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the request timed out")
    }
}

impl Error for TimedOut {}

/// Wraps services in a [`Timeout`].
#[derive(Clone)]
pub struct TimeoutLayer {
    limit: Duration,
}

impl TimeoutLayer {
    /// Each response may take `limit`, counted from its `call`.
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

/// Fails a response that takes too long with [`TimedOut`].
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
        self.inner.poll_ready(context).map_err(Into::into)
    }

    fn call(&mut self, request: R) -> Self::Future {
        // Out here, so that the clock starts now and the block does not borrow `self`.
        let response = timeout(self.limit, self.inner.call(request));
        Box::pin(async move { response.await.map_err(|_| TimedOut)?.map_err(Into::into) })
    }
}

/// Wraps services in a [`Limit`].
#[derive(Clone)]
pub struct LimitLayer {
    places: usize,
}

impl LimitLayer {
    /// Each service that this wraps gets so many places, which its clones share.
    pub fn new(places: usize) -> Self {
        Self { places }
    }
}

impl<S> Layer<S> for LimitLayer {
    type Service = Limit<S>;

    fn layer(&self, inner: S) -> Limit<S> {
        let places = PollSemaphore::new(Arc::new(Semaphore::new(self.places)));
        Limit { inner, places, reserved: None }
    }
}

/// Is ready only when it has a place for one more request.
pub struct Limit<S> {
    inner: S,
    places: PollSemaphore,
    /// Held from `poll_ready` to `call`.
    reserved: Option<OwnedSemaphorePermit>,
}

impl<S: Clone> Clone for Limit<S> {
    fn clone(&self) -> Self {
        // A reservation is for one call, so the clone must make its own.
        Self { inner: self.inner.clone(), places: self.places.clone(), reserved: None }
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
        if self.reserved.is_none() {
            // `None` would mean a closed semaphore, and nothing closes this one.
            self.reserved = ready!(self.places.poll_acquire(context));
        }
        // Only now, so that we hold none of its capacity while we wait for ours.
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: R) -> Self::Future {
        let place = self.reserved.take().expect("`poll_ready` must succeed before each `call`");
        let response = self.inner.call(request);
        Box::pin(async move {
            // The future owns the place, so it comes back however the request ends.
            let _place = place;
            response.await
        })
    }
}

/// A request that knows whether it may be sent twice.
pub trait Repeat: Sized {
    /// A copy to send if this one fails, or `None` if that could do harm.
    fn repeat(&self) -> Option<Self>;
}

/// Wraps services in a [`Retry`].
#[derive(Clone)]
pub struct RetryLayer {
    attempts: usize,
}

impl RetryLayer {
    /// Each request gets up to `attempts`, the first included. That is at least 1.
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

/// Sends a request again when it fails, if it may be repeated.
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

    fn call(&mut self, mut request: R) -> Self::Future {
        // The future takes the service that is ready, and leaves a clone for the next request.
        let unready = self.inner.clone();
        let mut inner = mem::replace(&mut self.inner, unready);
        let attempts = self.attempts;
        Box::pin(async move {
            for _ in 1..attempts {
                // Before the call, which takes the request.
                let Some(spare) = request.repeat() else { break };
                if let Ok(response) = inner.call(request).await {
                    return Ok(response);
                }
                inner.ready().await?;
                request = spare;
            }
            // The last attempt needs no spare, and its error is the caller's.
            inner.call(request).await
        })
    }
}
