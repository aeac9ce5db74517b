//! Runs every check of the exercise on the reference.

extern crate resilient_client_solution as resilient_client;

mod hidden;
#[path = "../../../exercises/35_resilient_client/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
