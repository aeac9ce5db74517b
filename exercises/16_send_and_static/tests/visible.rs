//! The visible checks of behaviour. The programs that must compile are in `ui/`.

pub mod support;

use std::pin::pin;

use probe::{check, note, require, require_eq};
use probe_tokio::{ms, on_time, timed};
use send_and_static::{Cache, total};
use support::{database, price_of_tea_during};

/// The starter passes this. A repair must not change what the code does.
#[check(stage = 1, points = 1, guard)]
async fn total_still_looks_prices_up_at_once() {
    for (items, expected) in [(&["tea", "bread", "tea"][..], 11), (&[], 0)] {
        let (database, log) = database();
        let mut names = Vec::new();
        for &item in items {
            names.push(item.to_owned());
        }
        note(format!("call `total` on {items:?}"));
        let (sum, took): (u64, _) = timed("total", total(database, names)).await;
        require_eq!(
            sum,
            expected,
            "`total` did not give the sum of the prices. Is the sum read before an await, and \
             written after it? That loses the others."
        );
        require_eq!(
            log.entries().len(),
            items.len(),
            "`total` should make one lookup for each entry. Are repeated names left out, or is \
             one looked up twice?"
        );
        require!(
            items.is_empty() || on_time(took, ms(10)),
            "`total` did not take as long as one lookup does. Do the lookups take turns? They \
             should still overlap."
        );
    }
}

/// The compiler's complaint is about a real fault: the whole shop waits for one lookup.
#[check(stage = 2, points = 2)]
async fn the_cache_is_unlocked_during_a_lookup() {
    let cache = Cache::default();
    let another_request = async {
        tokio::time::sleep(ms(5)).await;
        note("another request tries the lock");
        require!(
            cache.try_lock().is_ok(),
            "`cached_price` is suspended and still holds the lock. End the guard's block before \
             the `.await`, and lock again afterwards."
        );
    };
    let price = price_of_tea_during(database().0, cache.clone(), pin!(another_request)).await;
    require_eq!(
        price,
        3,
        "On a miss, `cached_price` should return the database's price. Does it return what it \
         awaited?"
    );
}
