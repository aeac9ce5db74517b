//@ stage: 3
//@ diagnosis: `tokio::spawn` refuses an edit whose closure is `Send`. Does `edit` hold something
//@ diagnosis: across an `.await` that is not, such as an `Rc` or a `dyn Future`?

use async_traits::{Page, Store, edit};

pub fn append<S: Store + Send + Sync + 'static>(store: S, line: String) {
    tokio::spawn(async move {
        let change = async move |page: &mut Page| {
            tokio::task::yield_now().await;
            page.text.push_str(&line);
            Ok::<(), ()>(())
        };
        edit(&store, "home", change).await
    });
}

fn main() {}

#[cfg(feature = "reference")]
extern crate async_traits_solution as async_traits;
