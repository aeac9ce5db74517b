//@ stage: 4
//@ guard
//@ diagnosis: A reference to the client turns into one to its connection, whose futures could then
//@ diagnosis: be polled on any runtime, or none. Does the client implement `Deref`?
#![allow(unused)]

use sync_bridge::{BlockingClient, Connection};

fn reach_inside<C: Connection>(client: &BlockingClient<C>) {
    let connection: &C = client; //~ E0308
}

fn main() {}

#[cfg(feature = "reference")]
extern crate sync_bridge_solution as sync_bridge;
