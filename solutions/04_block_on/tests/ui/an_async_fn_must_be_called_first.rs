//@ stage: 1
//@ guard
//@ diagnosis: `block_on` takes a future, so it must refuse a function that would make one.
//@ diagnosis: Keep the starter's signature.
#![allow(dead_code)]

async fn greet() {}

fn main() {
    block_on::block_on(greet); //~ E0277
}

#[cfg(feature = "reference")]
extern crate block_on_solution as block_on;
