//@ stage: 4
//@ guard
//@ diagnosis: `measure` refuses a caller that stays on one thread, and whose `report` uses an `Rc`.
//@ diagnosis: Did you add `Send` for the sake of a `BoxFuture`? Keep the `async fn`, and put
//@ diagnosis: `Box::pin` round the inner call.

use std::cell::Cell;
use std::rc::Rc;

use async_traits::{Memory, measure};

pub async fn show_progress(store: &Memory, bar: Rc<Cell<usize>>) -> usize {
    measure(store, "home", &mut |_: &str, total: usize| bar.set(total)).await
}

fn main() {}

#[cfg(feature = "reference")]
extern crate async_traits_solution as async_traits;
