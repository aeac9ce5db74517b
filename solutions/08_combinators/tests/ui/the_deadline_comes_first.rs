//@ stage: 3
//@ guard
//@ diagnosis: The deadline must be a `Future<Output = ()>`, so that the compiler refuses a call
//@ diagnosis: with the arguments the wrong way round.
#![allow(unused_variables)]

fn main() {
    let (work, deadline) = (std::future::ready(7), std::future::ready(()));
    let _ = combinators::timeout(work, deadline); //~ E0271
}

#[cfg(feature = "reference")]
extern crate combinators_solution as combinators;
