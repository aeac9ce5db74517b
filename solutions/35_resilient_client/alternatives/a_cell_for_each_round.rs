//! An interval for the rate, and a cell for each round: a waiter takes over from a cancelled caller.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::OnceCell;
use tokio::time::{Interval, MissedTickBehavior, interval, sleep};

#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    pub first: Duration,
    pub longest: Duration,
}

#[derive(Debug, PartialEq)]
pub struct GaveUp<E> {
    pub last_error: Option<E>,
}

pub async fn retry<T, E, F>(
    backoff: Backoff,
    budget: Duration,
    mut attempt: impl FnMut() -> F,
) -> Result<T, GaveUp<E>>
where
    F: Future<Output = Result<T, E>>,
{
    let (mut end, mut pause, mut last_error) = (Box::pin(sleep(budget)), Duration::ZERO, None);
    loop {
        tokio::select! {
            () = &mut end => return Err(GaveUp { last_error }),
            result = async { sleep(pause).await; attempt().await } => match result {
                Ok(value) => return Ok(value),
                Err(error) => last_error = Some(error),
            },
        }
        pause = (pause * 2).clamp(backoff.first, backoff.longest);
    }
}

pub struct RateLimit(tokio::sync::Mutex<Interval>);

impl RateLimit {
    pub fn new(gap: Duration) -> Self {
        let mut ticks = interval(gap);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self(ticks.into())
    }

    pub async fn wait(&self) {
        self.0.lock().await.tick().await;
    }
}

pub struct Cache<V, E>(Mutex<HashMap<String, Arc<OnceCell<Result<V, E>>>>>);

impl<V, E> Default for Cache<V, E> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V, E> Cache<V, E>
where
    V: Clone + Send + Sync + 'static,
    E: Clone + Send + Sync + 'static,
{
    pub async fn get<F>(&self, key: &str, fetch: impl FnOnce() -> F + Send) -> Result<V, E>
    where
        F: Future<Output = Result<V, E>> + Send + 'static,
    {
        let cell = {
            let mut map = self.0.lock().unwrap();
            let cell = map.entry(key.into()).or_default();
            if let Some(Err(_)) = cell.get() {
                *cell = Arc::default();
            }
            cell.clone()
        };
        cell.get_or_init(fetch).await.clone()
    }
}
