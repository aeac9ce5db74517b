//@ stage: 1
//@ diagnosis: A store whose `get` holds an `Rc` across an `.await` was accepted. Does `Store` ask
//@ diagnosis: that the future of `get` is `Send`?
#![allow(unused)]

use std::rc::Rc;

use async_traits::{Page, Store};

struct Local;

async fn look() -> Option<Page> {
    let page = Rc::new(Page::default());
    tokio::task::yield_now().await;
    Some(Page::clone(&page))
}

// On one line, since the case must compile without it.
#[rustfmt::skip]
impl Store for Local { async fn get(&self, _: &str) -> Option<Page> { look().await } async fn put(&self, _: &str, _: Page) {} } //~ "cannot be sent between threads"

fn main() {}

#[cfg(feature = "reference")]
extern crate async_traits_solution as async_traits;
