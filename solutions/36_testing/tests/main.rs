//! Runs every check of the exercise on the reference.

extern crate testing_solution as testing;

mod hidden;
#[path = "../../../exercises/36_testing/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
