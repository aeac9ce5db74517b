//! Runs every check of the exercise on the reference.

extern crate debugging_solution as debugging;

mod hidden;
#[path = "../../../exercises/37_debugging/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
