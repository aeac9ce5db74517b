//! Runs every check of the exercise on the reference.

extern crate middleware_solution as middleware;

mod hidden;
#[path = "../../../exercises/32_middleware/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
