//@ stage: 1
//@ guard
//@ diagnosis: `spawn` must refuse a future that borrows a local variable, since the task may
//@ diagnosis: outlive it. Keep the starter's bounds.
#![allow(unused_variables)]

fn main() {
    let spawner = executor::Executor::new().spawner();
    let name = String::from("local");
    spawner.spawn(async { name.len() }); //~ E0373 E0597
}

#[cfg(feature = "reference")]
extern crate executor_solution as executor;
