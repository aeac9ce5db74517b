//@ stage: 3
//@ guard
//@ diagnosis: The compiler must warn a caller who forgets `.await`. Use an `async fn`, or
//@ diagnosis: return `impl Future`.
#![deny(unused_must_use)]
#![allow(dead_code, unused_variables)]

fn forgetful(cafe: &impl laziness::Cafe) {
    laziness::make_coffee(cafe); //~ unused_must_use
    laziness::order(cafe); //~ unused_must_use
    laziness::close(cafe); //~ unused_must_use
}

fn main() {}

#[cfg(feature = "reference")]
extern crate laziness_solution as laziness;
