//@ stage: 1
//@ guard
//@ points: 2
//@ diagnosis: `send` must take the sender by value, so that it cannot be used twice.
#![allow(unused_mut)]

fn main() {
    let (mut sender, _receiver) = oneshot::channel();
    let _ = sender.send(1);
    let _ = sender.send(2); //~ E0382
}

#[cfg(feature = "reference")]
extern crate oneshot_solution as oneshot;
