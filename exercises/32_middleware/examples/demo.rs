//! Sends four requests through a retry, a limit and a timeout. The clock is paused.
//!
//! Try the timeout as the first layer, or a limit of one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use futures::future::join_all;
use middleware::{LimitLayer, Repeat, RetryLayer, TimeoutLayer};
use tokio::time::{Instant, sleep};
use tower::{BoxError, ServiceBuilder, ServiceExt, service_fn};

struct Request(&'static str);

impl Repeat for Request {
    fn repeat(&self) -> Option<Self> {
        self.0.starts_with("GET").then_some(Self(self.0))
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let log = move |text: String| println!("{:>4} ms  {text}", start.elapsed().as_millis());

    // The first two calls hang, and the rest take 30 ms.
    let calls = Arc::new(AtomicUsize::new(0));
    let shop = service_fn(move |Request(line)| {
        log(format!("    the shop gets {line}"));
        let millis = if calls.fetch_add(1, Relaxed) < 2 { 5000 } else { 30 };
        async move {
            sleep(Duration::from_millis(millis)).await;
            Ok::<_, BoxError>("200 OK")
        }
    });
    let service = ServiceBuilder::new()
        .layer(RetryLayer::new(3))
        .layer(LimitLayer::new(2))
        .layer(TimeoutLayer::new(Duration::from_millis(100)))
        .service(shop);

    let requests = ["GET /tea", "POST /pay", "GET /jam", "GET /bread"].map(|line| {
        let response = probe::traced(line, service.clone().oneshot(Request(line)));
        async move { log(format!("{line}: {:?}", response.await)) }
    });
    join_all(requests).await;
}
