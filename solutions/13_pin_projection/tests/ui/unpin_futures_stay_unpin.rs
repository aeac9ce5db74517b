//@ stage: 2
//@ guard
//@ diagnosis: A wrapper of an `Unpin` future should be `Unpin` too.
//@ diagnosis: It points at nothing of its own, so it needs no `PhantomPinned`.

use std::future::Ready;

fn movable<T: Unpin>() {}

fn main() {
    movable::<pin_projection::Counted<Ready<u8>>>();
    movable::<pin_projection::Cancellable<Ready<u8>>>();
}

#[cfg(feature = "reference")]
extern crate pin_projection_solution as pin_projection;
