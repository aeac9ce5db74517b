//! Runs every check of the exercise on the reference.

extern crate async_traits_solution as async_traits;

mod hidden;
#[path = "../../../exercises/29_async_traits/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
