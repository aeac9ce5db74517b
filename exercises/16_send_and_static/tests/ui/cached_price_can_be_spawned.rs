//@ stage: 2
//@ points: 2
//@ diagnosis: `tokio::spawn` refuses the future of `cached_price`. Is a guard in scope at the
//@ diagnosis: `.await`? Confine it to a block that ends before. Once a value has been borrowed,
//@ diagnosis: `drop` is not enough.
#![allow(unexpected_cfgs)]

use std::sync::Arc;

use send_and_static::{Cache, Database, cached_price};

pub fn handle(database: Arc<dyn Database>, cache: Cache, item: String) {
    tokio::spawn(cached_price(database, cache, item));
}

fn main() {}

#[cfg(feature = "reference")]
extern crate send_and_static_solution as send_and_static;
