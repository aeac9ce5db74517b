//@ stage: 2
//@ guard
//@ diagnosis: A wrapper that nobody keeps aborts its task at once, so the compiler should say so.
//@ diagnosis: Keep `#[must_use]` on `AbortOnDrop`.
#![deny(unused_must_use)]

pub fn start() {
    cancellation::AbortOnDrop::spawn(async {}); //~ unused_must_use
}

fn main() {}

#[cfg(feature = "reference")]
extern crate cancellation_solution as cancellation;
