//@ stage: 4
//@ guard
//@ diagnosis: Each script is a task, and even a local task may outlive its caller.
//@ diagnosis: Keep the `'static` bound of `run_scripts`.
#![allow(unused)]

fn main() {
    let name = String::from("script");
    let running = send_and_static::run_scripts(vec![async { name.len() as u64 }]); //~ E0373 E0597
}

#[cfg(feature = "reference")]
extern crate send_and_static_solution as send_and_static;
