//@ stage: 4
//@ guard
//@ diagnosis: `tokio::spawn` refuses a walk whose `report` is `Send`. Does `measure` put its future
//@ diagnosis: or `report` behind a `dyn`, as `LocalBoxFuture` does? That hides whether it is `Send`.
//@ diagnosis: In an `async fn`, `Box::pin` round the inner call hides nothing.

use async_traits::{Store, measure};

pub fn audit<S: Store + Send + Sync + 'static>(store: S) {
    tokio::spawn(async move {
        let mut pages = 0;
        measure(&store, "home", &mut |_: &str, _: usize| pages += 1).await / pages
    });
}

fn main() {}

#[cfg(feature = "reference")]
extern crate async_traits_solution as async_traits;
