//! `verify`, on the real course.
//!
//! Tests start in the order of their names, so this long one runs beside the other, `sweep`.

use std::path::Path;
use std::process::Command;

use crate::support::*;

#[test]
fn the_course_keeps_its_promises() {
    // Built dependencies are kept from run to run, and no verdict is.
    let build = Path::new(env!("CARGO_TARGET_TMPDIR")).join("course");
    let _ = std::fs::remove_dir_all(build.join("verdicts"));
    run(Command::new(WAKELAB).arg("verify").arg("--build-dir").arg(build)).exits(0);
}
