//@ stage: 1
//@ guard
//@ diagnosis: A call of `timed` with no `.await` tests nothing, so the compiler should say so.
//@ diagnosis: Keep it an `async fn`.
#![deny(unused_must_use)]

pub fn forgetful() {
    testing::timed(async {}); //~ unused_must_use
}

fn main() {}

#[cfg(feature = "reference")]
extern crate testing_solution as testing;
