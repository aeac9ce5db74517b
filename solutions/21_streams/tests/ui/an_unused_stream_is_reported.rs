//@ stage: 2
//@ guard
//@ diagnosis: A stream that nobody polls does nothing, so the compiler should say so.
//@ diagnosis: Keep `#[must_use]` on both `Changes` and `Batches`.
#![deny(unused_must_use)]

use futures::stream::Empty;

fn main() {
    let _ = |changes: streams::Changes<Empty<i64>>, batches: streams::Batches<Empty<i64>>| {
        pass_on(changes); //~ unused_must_use
        pass_on(batches); //~ unused_must_use
    };
}

fn pass_on<T>(value: T) -> T {
    value
}

#[cfg(feature = "reference")]
extern crate streams_solution as streams;
