//@ stage: 1
//@ guard
//@ diagnosis: `waker` refuses a target that a `Waker` could hold. Ask for `Notify`, `Send`, `Sync`
//@ diagnosis: and `'static`, and no others.

#![allow(dead_code)]

use std::sync::Arc;

use raw_waker::{Notify, waker};

fn takes_any_other<N: Notify + Send + Sync + 'static>(target: Arc<N>) {
    let _ = waker(target);
}

fn main() {}

#[cfg(feature = "reference")]
extern crate raw_waker_solution as raw_waker;
