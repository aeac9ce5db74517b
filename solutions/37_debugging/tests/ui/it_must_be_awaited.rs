//@ guard
//@ diagnosis: An `Instrumented` that nobody awaits never runs its future, so the compiler should say so.
//@ diagnosis: Keep `#[must_use]` on it.
#![deny(unused_must_use)]

pub fn forgetful() {
    debugging::Instrumented::new(tracing::Span::none(), async {}); //~ unused_must_use
}

fn main() {}

#[cfg(feature = "reference")]
extern crate debugging_solution as debugging;
