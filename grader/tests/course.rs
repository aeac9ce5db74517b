//! `verify`, on the real course.

use std::path::Path;
use std::process::Command;

#[test]
fn the_course_keeps_its_promises() {
    // Built dependencies are kept from run to run, and no verdict is.
    let build = Path::new(env!("CARGO_TARGET_TMPDIR")).join("course");
    let _ = std::fs::remove_dir_all(build.join("verdicts"));
    let mut verify = Command::new(env!("CARGO_BIN_EXE_wakelab"));
    let verify = verify.arg("verify").arg("--build-dir").arg(build).output().unwrap();
    let [report, errors] =
        [&verify.stdout, &verify.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(verify.status.success(), "{report}{errors}");
}
