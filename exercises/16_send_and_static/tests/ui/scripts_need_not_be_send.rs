//@ stage: 4
//@ points: 3
//@ diagnosis: `run_scripts` refuses a script that holds an `Rc`. Does it still ask for `Send`?
//@ diagnosis: These scripts can never leave their thread, so remove the bound, and run them on a
//@ diagnosis: `LocalSet`.
#![allow(unexpected_cfgs)]

use std::rc::Rc;

use send_and_static::run_scripts;

pub async fn handle(interpreter: Rc<u64>) {
    let script = async move {
        tokio::task::yield_now().await;
        *interpreter
    };
    run_scripts(vec![script]).await;
}

fn main() {}

#[cfg(feature = "reference")]
extern crate send_and_static_solution as send_and_static;
