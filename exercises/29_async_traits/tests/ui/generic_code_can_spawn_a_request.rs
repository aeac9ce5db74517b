//@ stage: 1
//@ points: 2
//@ diagnosis: Code that knows only `S: Store` cannot spawn a request. It sees the trait and no
//@ diagnosis: `impl`. Does the trait say, for both methods, that the future is `Send`? An
//@ diagnosis: `async fn` there cannot, and `Store: Send` speaks only of the store.
#![allow(unexpected_cfgs)]

use async_traits::Store;

pub fn copy_in_the_background<S: Store + Send + Sync + 'static>(store: S) {
    tokio::spawn(async move {
        let page = store.get("home").await.unwrap_or_default();
        store.put("backup", page).await;
    });
}

fn main() {}

#[cfg(feature = "reference")]
extern crate async_traits_solution as async_traits;
