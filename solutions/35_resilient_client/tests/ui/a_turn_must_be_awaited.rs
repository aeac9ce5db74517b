//@ stage: 2
//@ guard
//@ diagnosis: A call of `wait` with no `.await` limits nothing, so the compiler should say so.
//@ diagnosis: Keep it an `async fn`.
#![deny(unused_must_use)]

pub fn forgetful(limit: resilient_client::RateLimit) {
    limit.wait(); //~ unused_must_use
}

fn main() {}

#[cfg(feature = "reference")]
extern crate resilient_client_solution as resilient_client;
