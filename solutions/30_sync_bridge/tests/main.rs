//! Runs every check of the exercise on the reference.

extern crate sync_bridge_solution as sync_bridge;

mod hidden;
#[path = "../../../exercises/30_sync_bridge/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
