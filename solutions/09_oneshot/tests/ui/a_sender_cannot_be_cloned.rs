//@ stage: 1
//@ guard
//@ diagnosis: `Sender` must not be `Clone`: two of them could send twice, and dropping one
//@ diagnosis: would close the channel for the other.
#![allow(unused_variables)]

fn main() {
    let (sender, _receiver) = oneshot::channel::<u8>();
    let _second = sender.clone(); //~ E0599
}

#[cfg(feature = "reference")]
extern crate oneshot_solution as oneshot;
