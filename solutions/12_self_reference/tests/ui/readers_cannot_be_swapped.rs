//@ stage: 2
//@ diagnosis: Safe code can swap two pinned readers, and each then points into the other.
//@ diagnosis: `Pin` withholds `&mut` only from a type that is not `Unpin`: add a `PhantomPinned` field.
#![allow(unused)]

use self_reference::Reader;

fn main() {
    let (mut a, mut b) = (Reader::boxed([1; 8]), Reader::boxed([2; 8]));
    std::mem::swap::<Reader>(&mut *a, &mut *b); //~ E0596
}

#[cfg(feature = "reference")]
extern crate self_reference_solution as self_reference;
