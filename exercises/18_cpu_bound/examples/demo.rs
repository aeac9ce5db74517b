//! Makes thumbnails with each of your maps, beside a heartbeat.
//!
//! Try a pool of six threads.

use std::thread;
use std::time::Duration;

use cpu_bound::{map_async, map_blocking};
use tokio::time::{Instant, sleep};

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let photos = vec![1, 2, 3, 4, 5, 6];
    tokio::spawn(async {
        loop {
            sleep(Duration::from_millis(80)).await;
            println!("    beat");
        }
    });

    println!("map_async");
    let start = Instant::now();
    let done = probe::traced("map_async", map_async(&pool, photos.clone(), thumbnail)).await;
    println!("{} ms: {done:?}", start.elapsed().as_millis());

    println!("map_blocking, which a task should never call");
    let start = Instant::now();
    let done = map_blocking(&pool, &photos, |&photo| thumbnail(photo));
    println!("{} ms: {done:?}", start.elapsed().as_millis());
}

fn thumbnail(photo: u32) -> String {
    thread::sleep(Duration::from_millis(100)); // It stands for computation.
    match rayon::current_thread_index() {
        Some(index) => format!("{photo} on thread {index}"),
        None => format!("{photo} outside any pool"),
    }
}
