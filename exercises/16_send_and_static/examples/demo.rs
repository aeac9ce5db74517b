//! Says whether your futures are `Send`, and then calls each handler.
//!
//! Once you pass, try `tokio::spawn(…)` round the calls of the first three.

use std::sync::Arc;

use futures::future::BoxFuture;
use send_and_static::{Cache, Database, Order, cached_price, run_scripts, save, total};

struct Shop;

impl Database for Shop {
    fn price(&self, item: &str) -> BoxFuture<'static, u64> {
        let price = item.len() as u64;
        Box::pin(async move { price })
    }

    fn save(&self, order: &Order) -> BoxFuture<'static, ()> {
        println!("order {} is saved", order.id);
        Box::pin(async {})
    }
}

#[tokio::main]
async fn main() {
    let shop: Arc<dyn Database> = Arc::new(Shop);
    let items = vec!["tea".to_owned(), "cake".to_owned()];

    let sum = total(Arc::clone(&shop), items.clone());
    println!("The future of `total` is {}.", Ask(&sum).is_it_send());
    let price = cached_price(Arc::clone(&shop), Cache::default(), "tea".to_owned());
    println!("The future of `cached_price` is {}.", Ask(&price).is_it_send());

    println!("the total is {}, and tea costs {}", sum.await, price.await);
    save(&shop, &Order { id: 1, items: items.into() }).await;
    println!("the scripts give {:?}", run_scripts(vec![async { 7 }]).await);
}

/// The compiler takes a type's own method if its bounds hold, and otherwise a trait's.
struct Ask<'a, T>(#[allow(dead_code, reason = "only its type matters")] &'a T);

#[allow(dead_code, reason = "unused while no future is `Send`")]
impl<T: Send> Ask<'_, T> {
    fn is_it_send(&self) -> &'static str {
        "Send"
    }
}

#[allow(dead_code, reason = "unused once every future is `Send`")]
trait Otherwise {
    fn is_it_send(&self) -> &'static str {
        "NOT Send, so `spawn` would refuse it"
    }
}

impl<T> Otherwise for Ask<'_, T> {}
