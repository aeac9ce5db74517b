//! Gives up on bookings at each await, and then on a heartbeat. The clock is paused.
//!
//! Try a customer who says no.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use cancellation::{Office, Seat, book, with_heartbeat};
use futures::future::BoxFuture;
use tokio::time::{sleep, timeout};

/// Takes two seconds to quote, and its customer two more to accept.
struct Booth;

impl Office for Booth {
    fn hold(&self) -> Seat {
        println!("    the seat is held");
        12
    }

    fn quote(&self, _: Seat) -> BoxFuture<'static, u64> {
        Box::pin(slowly(40))
    }

    fn accepts(&self, _: u64) -> BoxFuture<'static, bool> {
        Box::pin(slowly(true))
    }

    fn sell(&self, _: Seat) {
        println!("    the seat is sold");
    }

    fn release(&self, _: Seat) {
        println!("    the seat is released");
    }
}

async fn slowly<T>(answer: T) -> T {
    sleep(Duration::from_secs(2)).await;
    answer
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    println!("A booking that is never polled");
    drop(book(Arc::new(Booth)));
    for seconds in [1, 3, 5] {
        println!("A booking with {seconds} s to finish");
        let booking = probe::traced(&format!("{seconds} s"), book(Arc::new(Booth)));
        let _ = timeout(Duration::from_secs(seconds), booking).await;
    }

    println!("Work with a heartbeat");
    let heartbeat = async {
        loop {
            println!("    {}", slowly("beat").await);
        }
    };
    let _ = timeout(Duration::from_secs(5), with_heartbeat(heartbeat, pending::<()>())).await;
    println!("The work is given up. No beat should follow.");
    sleep(Duration::from_secs(5)).await;
}
