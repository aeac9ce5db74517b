//@ stage: 2
//@ guard
//@ diagnosis: Tasks cannot share an `AnyStore`. Does the `dyn` inside it say `Send + Sync`? And is
//@ diagnosis: the type still plain `AnyStore`, with no parameter?

use std::sync::Arc;

use async_traits::{AnyStore, Store};

pub fn handle(store: Arc<AnyStore>) {
    tokio::spawn(async move { store.get("home").await });
}

fn main() {}

#[cfg(feature = "reference")]
extern crate async_traits_solution as async_traits;
