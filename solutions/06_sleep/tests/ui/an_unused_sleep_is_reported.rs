//@ stage: 2
//@ guard
//@ diagnosis: A sleep that is never awaited does nothing, so the compiler should say so.
//@ diagnosis: Keep `#[must_use]` on both `BusySleep` and `Sleep`.
#![deny(unused_must_use)]

use std::time::Duration;

fn main() {
    let busy: sleep::BusySleep = sleep::busy_sleep(Duration::ZERO);
    let quiet: sleep::Sleep = sleep::sleep(Duration::ZERO);
    pass_on(busy); //~ unused_must_use
    pass_on(quiet); //~ unused_must_use
}

fn pass_on<T>(value: T) -> T {
    value
}

#[cfg(feature = "reference")]
extern crate sleep_solution as sleep;
