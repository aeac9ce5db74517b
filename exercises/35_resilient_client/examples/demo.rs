//! Three callers want one page from a server that fails at first. The clock is paused.
//!
//! Try a `BUDGET` of one second, or a thousand callers.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use resilient_client::{Backoff, Cache, RateLimit, retry};
use tokio::time::{Instant, sleep};

const CALLERS: usize = 3;
const BUDGET: Duration = Duration::from_secs(10);
const BACKOFF: Backoff = Backoff { first: Duration::from_millis(200), longest: BUDGET };

static REQUESTS: AtomicU32 = AtomicU32::new(0);

async fn request(start: Instant) -> Result<&'static str, &'static str> {
    let number = REQUESTS.fetch_add(1, Relaxed) + 1;
    println!("{:>5} ms  the server gets request {number}", start.elapsed().as_millis());
    sleep(Duration::from_millis(50)).await;
    if number <= 3 { Err("busy") } else { Ok("the page") }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (start, cache) = (Instant::now(), Cache::default());
    let limit = Arc::new(RateLimit::new(Duration::from_millis(300)));
    let fetch = || {
        let limit = Arc::clone(&limit);
        async move {
            let attempt = || async {
                limit.wait().await;
                request(start).await
            };
            let fetched = probe::traced("fetch", retry(BACKOFF, BUDGET, attempt)).await;
            fetched.map_err(|gave_up| gave_up.last_error)
        }
    };
    let callers = (0..CALLERS).map(|_| probe::traced("caller", cache.get("/home", fetch)));
    let pages = futures::future::join_all(callers).await;
    println!("{:>5} ms  {CALLERS} callers get {:?}", start.elapsed().as_millis(), pages[0]);
}
