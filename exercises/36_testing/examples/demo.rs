//! Times three things with your `timed`, on a paused clock.
//!
//! Try it with `start_paused = false`, and a shorter `WAIT`.

use std::time::{Duration, Instant};

use testing::timed;
use tokio::sync::oneshot;

const WAIT: Duration = Duration::from_secs(600);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let really = Instant::now();
    let (sender, mut receiver) = batcher::channel(2, WAIT);
    (1..=3).for_each(|item| sender.send(item));
    for name in ["a full batch", "a lone item"] {
        let (batch, took) = timed(probe::traced(name, receiver.next_batch())).await;
        println!("{name}: {batch:?} after {took:?}");
    }

    // This future forgets to keep its waker, and a timeout's last poll hides that.
    let (answer, mut asked) = oneshot::channel();
    let forgetful =
        std::future::poll_fn(|_| asked.try_recv().map_or(std::task::Poll::Pending, Into::into));
    tokio::spawn(async { answer.send(42) });
    let (value, took): (u32, _) = timed(probe::traced("a lost wake", forgetful)).await;
    println!("a lost wake: {value}, which is right, but only after {took:?}");
    println!("All that took {:?} of real time.", really.elapsed());
}
