//@ stage: 2
//@ guard
//@ diagnosis: Dropping an output stops its stage, so the compiler should warn of an unused one.
//@ diagnosis: Keep `#[must_use]` on both `feed` and `stage`.
#![deny(unused_must_use)]

fn main() {
    let _ = |_input: tokio::sync::mpsc::Receiver<u8>| {
        backpressure::feed(futures::stream::iter([1]), 1); //~ unused_must_use
        backpressure::stage(_input, 1, 1, std::future::ready); //~ unused_must_use
    };
}

#[cfg(feature = "reference")]
extern crate backpressure_solution as backpressure;
