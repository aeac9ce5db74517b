//! Three ways to spare a server. The lesson is in `README.md`.

use std::marker::PhantomData;
use std::time::Duration;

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
    attempt: impl FnMut() -> F,
) -> Result<T, GaveUp<E>>
where
    F: Future<Output = Result<T, E>>,
{
    drop(attempt);
    todo!("try with {backoff:?} for {budget:?}")
}

/// Lets callers through one at a time, with a gap between them.
pub struct RateLimit {
    // Add what it must remember.
}

impl RateLimit {
    pub fn new(gap: Duration) -> Self {
        todo!("keep callers {gap:?} apart")
    }

    /// Waits for this caller's turn.
    pub async fn wait(&self) {
        todo!("take a turn")
    }
}

/// Values by key, each fetched once, however many ask for it.
pub struct Cache<V, E> {
    // Replace this with the map.
    results: PhantomData<fn() -> (V, E)>,
}

impl<V, E> Default for Cache<V, E> {
    fn default() -> Self {
        Self { results: PhantomData }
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
        drop(fetch);
        todo!("look {key} up")
    }
}
