//! Three pieces of middleware for any tower service. The lesson is in `README.md`.

use std::error::Error;
use std::fmt;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::BoxFuture;
use tower::{BoxError, Layer, Service};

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
#[allow(dead_code, reason = "nothing reads the fields until you write `call`")]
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
        todo!("ask the service inside, with {context:?}")
    }

    fn call(&mut self, request: R) -> Self::Future {
        drop(request);
        todo!("send the request instead, and limit the wait for its response")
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
        drop(inner);
        todo!("wrap the service instead, with {} places", self.places)
    }
}

/// Is ready only when it has a place for one more request.
#[allow(dead_code, reason = "nothing reads the fields until you write `call`")]
pub struct Limit<S> {
    inner: S,
    // Add the places that all clones share, and the one that this clone has reserved.
}

impl<S: Clone> Clone for Limit<S> {
    fn clone(&self) -> Self {
        todo!("make a service that shares the places")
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
        todo!("reserve a place, or wait with {context:?}")
    }

    fn call(&mut self, request: R) -> Self::Future {
        drop(request);
        todo!("send the request instead, in the place that was reserved")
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
#[allow(dead_code, reason = "nothing reads the fields until you write `call`")]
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
        todo!("ask the service inside, with {context:?}")
    }

    fn call(&mut self, request: R) -> Self::Future {
        drop(request);
        todo!("send the request instead, and again if it fails")
    }
}
