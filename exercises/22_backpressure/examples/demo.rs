//! Lists an endless bucket into a slow catalog. The clock is paused.
//!
//! Try a `CAPACITY` of 100. Is anything saved sooner?

#![allow(clippy::drop_non_drop, reason = "the starter's types have nothing to drop yet")]

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use backpressure::{Catalog, feed, stage};
use futures::{StreamExt, stream};
use tokio::time::{Instant, sleep};

const CAPACITY: usize = 1;
const WORKERS: usize = 1;

static LISTED: AtomicUsize = AtomicUsize::new(0);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let bucket = stream::iter(1_u64..).inspect(|_| _ = LISTED.fetch_add(1, SeqCst));
    let pictures = feed(bucket, CAPACITY);
    let mut thumbnails =
        stage(pictures, WORKERS, CAPACITY, |picture| async move { format!("thumbnail {picture}") });
    let (catalog, actor) = Catalog::spawn(CAPACITY, move |name| async move {
        sleep(Duration::from_secs(1)).await;
        let listed = LISTED.load(SeqCst);
        println!("{:?}: {name} is saved, and {listed} pictures are listed", start.elapsed());
    });

    for _ in 0..4 {
        let name = thumbnails.recv().await.expect("the bucket is endless");
        catalog.add(name).await.expect("the actor is running");
    }
    println!("a `try_add` now gives {:?}", catalog.try_add("one more".into()));
    drop(catalog);
    println!("the actor returns {:?}", actor.await);
}
