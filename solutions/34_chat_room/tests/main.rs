//! Runs every check of the exercise on the reference.

extern crate chat_room_solution as chat_room;

mod hidden;
#[path = "../../../exercises/34_chat_room/tests/visible.rs"]
mod visible;

#[test]
fn compile_cases() {
    probe_trybuild::pin_compile_cases();
}
