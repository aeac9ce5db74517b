//@ stage: 3
//@ points: 2
//@ diagnosis: `edit` refuses an async closure that uses the page after an `.await`. Is its future
//@ diagnosis: still a type parameter, or a box? An `AsyncFn…` bound lets it borrow the page,
//@ diagnosis: and asks no box of the caller. Or does the bound ask for more than one call, or for
//@ diagnosis: `'static`? This closure gives `signature` away, and borrows `footer`.
#![allow(unexpected_cfgs)]

use async_traits::{Memory, Page, edit};

pub async fn sign(store: &Memory, footer: &str, signature: String) -> Result<(), ()> {
    edit(store, "home", async |page: &mut Page| {
        tokio::task::yield_now().await;
        page.text.push_str(footer);
        page.children.push(signature);
        Ok(())
    })
    .await
}

fn main() {}

#[cfg(feature = "reference")]
extern crate async_traits_solution as async_traits;
