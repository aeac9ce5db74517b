//@ stage: 3
//@ diagnosis: `edit` refuses a caller that stays on one thread, and whose closure uses an `Rc`. Does
//@ diagnosis: its signature ask for `Send`, of the closure or of `T` or `E`? Leave that out: an
//@ diagnosis: `async fn` is `Send` by itself whenever all that it holds is.

use std::rc::Rc;

use async_traits::{Memory, Page, edit};

pub async fn paste(store: &Memory, clipboard: Rc<str>) -> Result<Rc<str>, Rc<str>> {
    edit(store, "home", async |page: &mut Page| {
        tokio::task::yield_now().await;
        page.text.push_str(&clipboard);
        Ok(Rc::clone(&clipboard))
    })
    .await
}

fn main() {}

#[cfg(feature = "reference")]
extern crate async_traits_solution as async_traits;
