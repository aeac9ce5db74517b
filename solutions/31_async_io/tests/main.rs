//! Runs every check of the exercise on the reference.

extern crate async_io_solution as async_io;

mod hidden;
#[path = "../../../exercises/31_async_io/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
