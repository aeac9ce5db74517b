//@ stage: 3
//@ points: 3
//@ diagnosis: `tokio::spawn` refuses the future of `save`, which has to be `Send` and to own what
//@ diagnosis: it uses. Do you clone at the call, move the clones in, and say `use<>`? An `async
//@ diagnosis: fn` keeps its borrows.
#![allow(unexpected_cfgs)]

use std::sync::Arc;

use send_and_static::{Database, Order, save};

pub fn handle(database: Arc<dyn Database>, order: Order) -> Order {
    tokio::spawn(save(&database, &order));
    order
}

fn main() {}

#[cfg(feature = "reference")]
extern crate send_and_static_solution as send_and_static;
