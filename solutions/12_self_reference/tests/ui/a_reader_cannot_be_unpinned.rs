//@ stage: 2
//@ points: 2
//@ diagnosis: `Reader` is `Unpin`, so safe code can take it back out of its `Pin`.
//@ diagnosis: Add a `PhantomPinned` field, and do not implement `Unpin`.

use std::pin::Pin;

use self_reference::Reader;

fn main() {
    let _ = Pin::new(&mut Reader::new([0; 8])); //~ E0277
    let _ = Pin::into_inner(Reader::boxed([0; 8])); //~ E0277
}

#[cfg(feature = "reference")]
extern crate self_reference_solution as self_reference;
