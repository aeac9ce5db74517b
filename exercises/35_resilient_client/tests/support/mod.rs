//! A server that counts its requests.

use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use probe::{DropCounter, note};
use probe_tokio::{Spawned, ms, spawn};
use resilient_client::{Backoff, Cache, GaveUp, retry};
use tokio::time::{Instant, sleep};

pub const BACKOFF: Backoff = Backoff { first: ms(100), longest: ms(1000) };

pub type Outcome = Result<usize, usize>;
pub type Request = BoxFuture<'static, Outcome>;
/// With one type for all, the answer's `get` is compiled only once.
pub type Fetch = Box<dyn FnOnce() -> Request + Send>;
pub type Shelf = Arc<Cache<usize, usize>>;

/// Each request takes `millis`, and gives its own number, counted from 1. The first `failures` fail.
#[derive(Clone)]
pub struct Server {
    millis: u64,
    failures: usize,
    began: Arc<Mutex<Vec<Instant>>>,
    pub requests: DropCounter,
}

impl Server {
    pub fn new(millis: u64, failures: usize) -> Self {
        Self { millis, failures, began: Arc::default(), requests: DropCounter::new() }
    }

    pub fn request(&self) -> Request {
        self.began.lock().unwrap().push(Instant::now());
        let (running, number) = (self.requests.token(), self.requests.made());
        let (millis, fails) = (self.millis, number <= self.failures);
        note(format!("request {number} is made"));
        Box::pin(async move {
            let _running = running;
            sleep(ms(millis)).await;
            note(format!("request {number} {}", if fails { "fails" } else { "succeeds" }));
            if fails { Err(number) } else { Ok(number) }
        })
    }

    /// The milliseconds from the end of each request to the next.
    pub fn pauses(&self) -> Vec<u64> {
        let pause =
            |two: &[Instant]| ((two[1] - two[0]).as_millis() as u64).saturating_sub(self.millis);
        self.began.lock().unwrap().windows(2).map(pause).collect()
    }

    pub async fn retry_for(&self, millis: u64) -> Result<usize, GaveUp<usize>> {
        retry(BACKOFF, ms(millis), || self.request()).await
    }

    pub fn fetch(&self) -> Fetch {
        let server = self.clone();
        Box::new(move || server.request())
    }
}

pub fn get(cache: &Shelf, key: &'static str, fetch: Fetch) -> Request {
    let cache = Arc::clone(cache);
    Box::pin(async move { cache.get(key, fetch).await })
}

/// A caller in a task of its own.
pub fn ask(cache: &Shelf, key: &'static str, server: &Server) -> Spawned<Outcome> {
    note(format!("a caller asks for {key}"));
    spawn(get(cache, key, server.fetch()))
}

pub async fn outcomes<const N: usize>(callers: [Spawned<Outcome>; N]) -> Vec<Option<Outcome>> {
    futures::future::join_all(callers).await.into_iter().map(Result::ok).collect()
}
