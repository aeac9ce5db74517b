//! Three ways to spare a server.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio::time::{Instant, sleep, sleep_until, timeout};

/// The pauses between attempts: `first`, and then twice the last, up to `longest`.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

/// The time ran out.
#[derive(Debug, PartialEq)]
pub struct GaveUp<E> {
    /// Nothing if no attempt had ended.
    pub last_error: Option<E>,
}

/// Makes attempts until one succeeds, for no longer than `budget` in all.
pub async fn retry<T, E, F>(
    backoff: Backoff,
    budget: Duration,
    mut attempt: impl FnMut() -> F,
) -> Result<T, GaveUp<E>>
where
    F: Future<Output = Result<T, E>>,
{
    // Outside the future that the timeout drops.
    let mut last_error = None;
    let attempts = async {
        let mut pause = backoff.first;
        loop {
            match attempt().await {
                Ok(value) => return value,
                Err(error) => last_error = Some(error),
            }
            sleep(pause).await;
            pause = pause.saturating_mul(2).min(backoff.longest);
        }
    };
    timeout(budget, attempts).await.map_err(|_| GaveUp { last_error })
}

/// Lets callers through one at a time, with a gap between them.
pub struct RateLimit {
    gap: Duration,
    next_turn: Mutex<Instant>,
}

impl RateLimit {
    pub fn new(gap: Duration) -> Self {
        Self { gap, next_turn: Mutex::new(Instant::now()) }
    }

    /// Waits for this caller's turn.
    pub async fn wait(&self) {
        sleep_until(self.take_a_turn()).await;
    }

    fn take_a_turn(&self) -> Instant {
        let mut next_turn = self.next_turn.lock().unwrap();
        // Turns that nobody took are gone, or a quiet hour would end in a burst.
        let turn = Instant::now().max(*next_turn);
        *next_turn = turn + self.gap;
        turn
    }
}

/// Values by key, each fetched once, however many ask for it.
pub struct Cache<V, E> {
    fetches: Arc<Fetches<V, E>>,
}

/// A `Shared` keeps its output, so a fetch that has succeeded is the cached value.
type Fetches<V, E> = Mutex<HashMap<String, Shared<BoxFuture<'static, Result<V, E>>>>>;

/// Takes a fetch out of the map when it ends, by an error or a panic, unless it is kept.
struct Eviction<V, E> {
    /// Weak, because the map owns the fetch, which owns this.
    fetches: Weak<Fetches<V, E>>,
    key: String,
}

impl<V, E> Default for Cache<V, E> {
    fn default() -> Self {
        Self { fetches: Arc::default() }
    }
}

impl<V, E> Cache<V, E>
where
    V: Clone + Send + Sync + 'static,
    E: Clone + Send + Sync + 'static,
{
    /// The value of `key`. `fetch` is called only if it is neither known nor on its way.
    pub async fn get<F>(&self, key: &str, fetch: impl FnOnce() -> F + Send) -> Result<V, E>
    where
        F: Future<Output = Result<V, E>> + Send + 'static,
    {
        let start = || self.evicted_unless_it_succeeds(key, fetch()).boxed().shared();
        let shared = self.fetches.lock().unwrap().entry(key.into()).or_insert_with(start).clone();
        // Whoever polls it drives it, so it does not matter which caller is cancelled.
        shared.await
    }

    fn evicted_unless_it_succeeds<F: Future<Output = Result<V, E>>>(
        &self,
        key: &str,
        fetch: F,
    ) -> impl Future<Output = Result<V, E>> + use<V, E, F> {
        let eviction = Eviction { fetches: Arc::downgrade(&self.fetches), key: key.into() };
        async move {
            let value = fetch.await?;
            eviction.call_off();
            Ok(value)
        }
    }
}

impl<V, E> Eviction<V, E> {
    fn call_off(mut self) {
        self.fetches = Weak::new();
    }
}

impl<V, E> Drop for Eviction<V, E> {
    fn drop(&mut self) {
        if let Some(fetches) = self.fetches.upgrade() {
            let _dropped_after_the_lock = fetches.lock().unwrap().remove(&self.key);
        }
    }
}
