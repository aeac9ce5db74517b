//! `verify`, on the real course and its whole bank of mistakes.
//!
//! Tests start in the order of their names, so these two long ones run beside all the rest.

use std::path::Path;
use std::process::Command;

use crate::support::*;

fn verify_in(build: &str) -> Command {
    // Built dependencies are kept from run to run, and no verdict is.
    let build = Path::new(env!("CARGO_TARGET_TMPDIR")).join(build);
    let _ = std::fs::remove_dir_all(build.join("verdicts"));
    let mut verify = Command::new(WAKELAB);
    verify.arg("verify").arg("--build-dir").arg(build);
    verify
}

#[test]
#[ignore = "slow"]
fn the_course_keeps_its_promises() {
    run(&mut verify_in("course")).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "slow"]
fn the_course_keeps_its_promises_on_the_portable_path() {
    run(verify_in("portable").env(PORTABLE, "1")).exits(0);
}
