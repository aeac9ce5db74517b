//! What the visible and hidden checks share.

use std::pin::Pin;
use std::sync::Arc;

use futures::future::BoxFuture;
use probe::{Log, if_stuck, note, spy};
use probe_tokio::ms;
use send_and_static::{Cache, Database, Order, cached_price};

/// Logs each request, and takes 10 ms over it. An item costs its name's length.
pub fn database() -> (Arc<dyn Database>, Log) {
    if_stuck(
        "The future never finished. Does it block while it waits for the database? A `block_on` \
         gets rid of an `.await`, but it stops the thread that the runtime needs.",
    );
    let log = Log::new();
    (Arc::new(Slow(log.clone())), log)
}

/// Awaits `cached_price` and `another_request` together.
pub async fn price_of_tea_during(
    database: Arc<dyn Database>,
    cache: Cache,
    another_request: Pin<&mut dyn Future<Output = ()>>,
) -> u64 {
    note("call `cached_price` for tea");
    tokio::join!(cached_price(database, cache, "tea".into()), another_request).0
}

struct Slow(Log);

impl Database for Slow {
    fn price(&self, item: &str) -> BoxFuture<'static, u64> {
        self.0.push(format!("ask the price of {item}"));
        let price = item.len() as u64;
        let reply = async move {
            tokio::time::sleep(ms(10)).await;
            price
        };
        Box::pin(spy(item, reply).0)
    }

    fn save(&self, order: &Order) -> BoxFuture<'static, ()> {
        self.0.push(format!("save {} {:?}", order.id, order.items));
        let log = self.0.clone();
        Box::pin(async move {
            tokio::time::sleep(ms(10)).await;
            log.push("saved");
        })
    }
}
