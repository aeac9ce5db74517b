//@ stage: 2
//@ guard
//@ diagnosis: A copy of a started reader would point into the original.
//@ diagnosis: `Reader` must be neither `Copy` nor `Clone`.
#![allow(unused)]

use std::pin::Pin;

use self_reference::Reader;

fn move_out(reader: Pin<Box<Reader>>) {
    let moved: Reader = *reader; //~ E0507
}

fn duplicate(reader: &Reader) {
    let copy = <Reader as Clone>::clone(reader); //~ E0277
}

fn main() {}

#[cfg(feature = "reference")]
extern crate self_reference_solution as self_reference;
