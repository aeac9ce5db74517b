//! Runs every check of the exercise on the reference.

extern crate @CRATE@_solution as @CRATE@;

mod hidden;
#[path = "../../../exercises/@NAME@/tests/visible.rs"]
mod visible;
