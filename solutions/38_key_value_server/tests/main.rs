//! Runs every check of the exercise on the reference.

extern crate key_value_server_solution as key_value_server;

mod hidden;
mod real_clients;
#[path = "../../../exercises/38_key_value_server/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
