//@ stage: 1
//@ points: 2
//@ diagnosis: A `Waker` can be kept for ever, so `waker` must refuse a target that borrows.
//@ diagnosis: Add a `'static` bound.
#![allow(dead_code, unused_imports)]

use std::sync::Arc;

use raw_waker::{Notify, waker};

struct Borrows<'a>(&'a u8);

// The misuse shares a line with its `impl`, since the bound may be on the trait.
fn misuse(target: Arc<Borrows<'_>>) {
    impl Notify for Borrows<'_> { fn notify(&self) {} } let _ = waker(target); //~ E0521 E0477 E0478
}

fn main() {}

#[cfg(feature = "reference")]
extern crate raw_waker_solution as raw_waker;
