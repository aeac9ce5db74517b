//@ points: 2
//@ diagnosis: `tokio::spawn` refuses the future of `total`, which stores whatever lives across an
//@ diagnosis: `.await`. Does the compiler say "not general enough"? Then a closure in it takes a
//@ diagnosis: reference: give it owned items. Does it name a type that is not `Send`, such as an
//@ diagnosis: `Rc` or a shared `Cell`? Then do without that.
#![allow(unexpected_cfgs)]

use std::sync::Arc;

use send_and_static::{Database, total};

pub fn handle(database: Arc<dyn Database>, items: Vec<String>) {
    tokio::spawn(total(database, items));
}

fn main() {}

#[cfg(feature = "reference")]
extern crate send_and_static_solution as send_and_static;
