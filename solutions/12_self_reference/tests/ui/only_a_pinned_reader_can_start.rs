//@ stage: 2
//@ guard
//@ diagnosis: `start` can be called on a reader that is still free to move.
//@ diagnosis: Keep its `self: Pin<&mut Self>`.
#![allow(unused)]

fn main() {
    let mut reader = self_reference::Reader::new([0; 8]);
    reader.start(); //~ E0599
}

#[cfg(feature = "reference")]
extern crate self_reference_solution as self_reference;
