//! Jitter, an async lock as the queue, and each fetch in a task of its own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout_at};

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
    let (deadline, mut last_error) = (Instant::now() + budget, None);
    for round in 0_u32.. {
        match timeout_at(deadline, attempt()).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => last_error = Some(error),
            Err(_) => break,
        }
        let full = backoff.first.saturating_mul(2_u32.saturating_pow(round)).min(backoff.longest);
        let again = Instant::now() + full * (6 + round * 7 % 5) / 10;
        if again >= deadline {
            break;
        }
        sleep_until(again).await;
    }
    Err(GaveUp { last_error })
}

pub struct RateLimit(tokio::sync::Mutex<Option<Instant>>, Duration);

impl RateLimit {
    pub fn new(gap: Duration) -> Self {
        Self(None.into(), gap)
    }

    pub async fn wait(&self) {
        let mut last = self.0.lock().await;
        if let Some(last) = *last {
            sleep_until(last + self.1).await;
        }
        *last = Some(Instant::now());
    }
}

pub struct Cache<V, E>(Arc<Mutex<HashMap<String, watch::Receiver<Option<Result<V, E>>>>>>);

impl<V, E> Default for Cache<V, E> {
    fn default() -> Self {
        Self(Arc::default())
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
        let start = || {
            let ((sender, receiver), task) = (watch::channel(None), tokio::spawn(fetch()));
            let (map, key) = (self.0.clone(), key.to_owned());
            tokio::spawn(async move {
                let result = task.await.ok();
                if !matches!(result, Some(Ok(_))) {
                    map.lock().unwrap().remove(&key);
                }
                sender.send_replace(result);
            });
            receiver
        };
        let mut receiver = self.0.lock().unwrap().entry(key.into()).or_insert_with(start).clone();
        let result = receiver.wait_for(Option::is_some).await.expect("the fetch panicked");
        result.clone().unwrap()
    }
}
