//! Runs every check of the exercise on the reference.

extern crate task_group_solution as task_group;

mod hidden;
#[path = "../../../exercises/33_task_group/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
