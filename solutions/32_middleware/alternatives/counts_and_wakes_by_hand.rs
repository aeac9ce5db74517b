//! Has no semaphore but a count and a list of wakers, polls its timer by hand, and retries by recursion.

use std::error::Error;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use std::{fmt, mem};

use futures::future::BoxFuture;
use tower::{BoxError, Layer, Service};

struct Places {
    free: usize,
    waiting: Vec<Waker>,
}

struct Place(Arc<Mutex<Places>>);

impl Drop for Place {
    fn drop(&mut self) {
        let mut places = self.0.lock().unwrap();
        places.free += 1;
        let waiting = mem::take(&mut places.waiting);
        drop(places);
        waiting.into_iter().for_each(Waker::wake);
    }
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
        self.inner.poll_ready(context).map_err(Into::into)
    }

    fn call(&mut self, request: R) -> Self::Future {
        let mut timer = Box::pin(tokio::time::sleep(self.limit));
        let mut response = Box::pin(self.inner.call(request));
        Box::pin(poll_fn(move |context| match response.as_mut().poll(context) {
            Poll::Pending => timer.as_mut().poll(context).map(|()| Err(TimedOut.into())),
            done => done.map_err(Into::into),
        }))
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
        let places = Places { free: self.places, waiting: Vec::new() };
        Limit { inner, places: Arc::new(Mutex::new(places)), place: None }
    }
}

pub struct Limit<S> {
    inner: S,
    places: Arc<Mutex<Places>>,
    place: Option<Place>,
}

impl<S: Clone> Clone for Limit<S> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), places: self.places.clone(), place: None }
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
        if self.place.is_none() {
            let mut places = self.places.lock().unwrap();
            if places.free == 0 {
                places.waiting.push(context.waker().clone());
                return Poll::Pending;
            }
            places.free -= 1;
            self.place = Some(Place(self.places.clone()));
        }
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: R) -> Self::Future {
        let place = self.place.take();
        let mut response = Box::pin(self.inner.call(request));
        Box::pin(poll_fn(move |context| {
            let _held = &place;
            response.as_mut().poll(context)
        }))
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
        let spare = if self.attempts > 1 { request.repeat() } else { None };
        let response = self.inner.call(request);
        let Some(spare) = spare else { return Box::pin(response) };
        let mut rest = Self { inner: self.inner.clone(), attempts: self.attempts - 1 };
        Box::pin(async move {
            if let Ok(response) = response.await {
                return Ok(response);
            }
            poll_fn(|context| rest.poll_ready(context)).await?;
            rest.call(spare).await
        })
    }
}
