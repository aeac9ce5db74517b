//! Fetches the same things in turn, together and in the background, on the real clock.
//!
//! Try other delays. Which of them decide each total?

use std::time::Duration;

use join_timing::{in_background, in_turn, together};
use probe::traced;
use tokio::time::{Instant, sleep};

const JOBS: [(&str, Duration); 3] = [
    ("photo", Duration::from_millis(300)),
    ("logo", Duration::from_millis(100)),
    ("text", Duration::from_millis(200)),
];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let start = Instant::now();
    let results = traced("in_turn", in_turn(JOBS)).await;
    println!("in turn:  {} ms for {results:?}", start.elapsed().as_millis());

    let start = Instant::now();
    let results = traced("together", together(JOBS)).await;
    println!("together: {} ms for {results:?}", start.elapsed().as_millis());

    let handle = in_background("logo", Duration::from_millis(100));
    sleep(Duration::from_millis(150)).await;
    println!("in the background, and not yet awaited: finished is {}", handle.is_finished());
    println!("its handle gives {:?}", handle.await);
}
