//@ stage: 5
//@ guard
//@ diagnosis: A server that nobody awaits is never stopped cleanly, so the compiler should say so.
//@ diagnosis: Keep `serve` an `async fn`.
#![deny(unused_must_use)]

pub fn forgetful(listener: tokio::net::TcpListener) {
    key_value_server::serve(listener, async {}); //~ unused_must_use
}

fn main() {}

#[cfg(feature = "reference")]
extern crate key_value_server_solution as key_value_server;
