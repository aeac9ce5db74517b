//@ stage: 1
//@ guard
//@ diagnosis: The channel must take any `T`. Both halves must be `Send` if `T` is, and always
//@ diagnosis: `Unpin`. Add no bounds, and keep the value behind the `Arc` and its `Mutex`.
#![allow(dead_code)]

use std::cell::Cell;
use std::marker::PhantomPinned;

async fn carry<T>(value: T) -> Option<T> {
    let (sender, receiver) = oneshot::channel();
    sender.send(value).ok()?;
    receiver.await.ok()
}

fn halves() -> impl Send + Unpin {
    oneshot::channel::<(Cell<u8>, PhantomPinned)>()
}

fn main() {}

#[cfg(feature = "reference")]
extern crate oneshot_solution as oneshot;
