//@ stage: 1
//@ guard
//@ diagnosis: `run` and `run_until_idle` must take `&mut self`, so that no task and no second
//@ diagnosis: thread can enter them while they are running.
#![allow(dead_code, unused_variables)]

fn through_a_shared_reference(executor: &executor::Executor) {
    executor.run(); //~ E0596
    executor.run_until_idle(); //~ E0596
}

fn main() {}

#[cfg(feature = "reference")]
extern crate executor_solution as executor;
