//@ stage: 3
//@ guard
//@ diagnosis: The compiler warns about an `async fn` that is never awaited, and should do the
//@ diagnosis: same for `Fetch`. Keep `#[must_use]` on it.
#![deny(unused_must_use)]
#![allow(dead_code, unused_variables)]

fn forgetful<S: state_machine::Site>(site: S) {
    state_machine::Fetch::Start { site }; //~ unused_must_use
}

fn main() {}

#[cfg(feature = "reference")]
extern crate state_machine_solution as state_machine;
