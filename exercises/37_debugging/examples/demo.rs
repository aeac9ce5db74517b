//! Three days in the shop. When one hangs, it prints the open spans. The clock is paused.
//!
//! Try adding spans and events to your shop, and see what the dump gains.

use std::pin::pin;
use std::time::Duration;

use debugging::Shop;
use dump::Dump;
use tokio::time::{sleep, timeout};

async fn day(stock: u32, seconds_for_a_call: u64, then_close: bool) {
    let call = Duration::from_secs(seconds_for_a_call);
    let shop = Shop::open(stock, Box::new(move |_| Box::pin(sleep(call))));
    probe::traced("order", shop.order("ann")).await;
    if then_close {
        probe::traced("close", shop.close()).await;
    }
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let days = [
        ("An empty shelf", day(0, 3, false)),
        ("A slow supplier", day(0, 15, false)),
        ("Closing time", day(1, 0, true)),
    ];
    for (title, day) in days {
        let dump = Dump::install();
        // The timeout only borrows the day, so that its spans are still open for the dump.
        let mut day = pin!(day);
        let has_hung = timeout(Duration::from_secs(3600), &mut day).await.is_err();
        sleep(Duration::from_secs(5)).await;
        println!("{title}: {}", if has_hung { "it hangs" } else { "all is well" });
        dump.take_events().iter().for_each(|event| println!("    event  {event}"));
        if has_hung {
            dump.open_spans().lines().for_each(|span| println!("    open   {span}"));
        }
    }
}
