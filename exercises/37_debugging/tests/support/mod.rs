//! A shop whose phone is listened in on.

use debugging::Shop;
use probe::{DropCounter, Log, require};
use probe_tokio::ms;
use tokio::time::sleep;

/// A call to the supplier takes `millis`, and any other takes a second. Each is logged as it ends.
pub fn shop(stock: u32, millis: u64) -> (Shop, Log) {
    let (log, calls) = (Log::new(), DropCounter::new());
    let ended = log.clone();
    let phone = move |whom: &str| {
        let (whom, ended, calls) = (whom.to_owned(), ended.clone(), calls.clone());
        Box::pin(async move {
            require!(
                calls.alive() == 0,
                "The shop made two calls at once on its one line. Is the phone's lock let go \
                 before the call is over?"
            );
            let _on_the_line = calls.token();
            sleep(ms(if whom == "the supplier" { millis } else { 1000 })).await;
            ended.push(format!("a call to {whom} ends"));
        }) as _
    };
    (Shop::open(stock, Box::new(phone)), log)
}

/// Whether the event `message` came inside the order of `who`, and of nobody else.
pub fn is_in_the_order_of(events: &[String], who: &str, message: &str) -> bool {
    let is_it = |event: &String| {
        let rest = event.strip_prefix(&format!("order {who}: "));
        rest.is_some_and(|rest| rest.ends_with(message) && !rest.starts_with("order "))
    };
    events.iter().any(is_it)
}
