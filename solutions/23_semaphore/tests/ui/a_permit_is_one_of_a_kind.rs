//@ stage: 1
//@ guard
//@ diagnosis: A `Permit` must not be `Clone`, or each copy would give a permit back.
//@ diagnosis: `Semaphore` must be `Sync`, and all three types must be `Send`.

use semaphore::{Acquire, Permit, Semaphore};

fn sendable<T: Send>() {}

fn main() {
    sendable::<(Semaphore, &Semaphore, Acquire<'_>, Permit<'_>)>();
    let _ = <Permit<'_> as Clone>::clone; //~ E0277
}

#[cfg(feature = "reference")]
extern crate semaphore_solution as semaphore;
