//! Pins what rustc says about each compile case on the reference.
//!
//! rustc's wording changes with its version, and with whether `rust-src` is
//! installed, so the text is compared only on the toolchain that recorded it.
//! `cargo xtask verify` judges the same cases on every toolchain.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The toolchain, without `rust-src`, that wrote the `.stderr` files. To move
/// on, change this and run `TRYBUILD=overwrite cargo test compile_cases`.
const RECORDED_WITH: &str = "rustc 1.95.0 ";

/// Runs the hidden and visible cases of the `solutions` crate under test.
pub fn pin_compile_cases() {
    let solution = env::current_dir().expect("cargo runs tests in their package's folder");
    let name = solution.file_name().expect("a solution's folder has a name");
    let exercise = Path::new("../../exercises").join(name);
    let compare_text = on_recording_toolchain();
    assert!(
        compare_text || env::var_os("WAKELAB_REQUIRE_TRYBUILD").is_none(),
        "the compile cases were recorded with {RECORDED_WITH}and no rust-src"
    );

    let cases = trybuild::TestCases::new();
    for case in cases_in(Path::new("")).chain(cases_in(&exercise)) {
        let source = fs::read_to_string(&case).expect("a case is text");
        if !source.contains("//~") {
            cases.pass(case);
        } else if compare_text {
            cases.compile_fail(case);
        } else {
            eprintln!("skipped {}: it was recorded with {RECORDED_WITH}", case.display());
        }
    }
    // This runs them.
    probe::threads::beside_the_checks(|| drop(cases));
    // When a test ends, cargo starts a thread for the next. A check that counts
    // threads allows for that only as it begins, so this test ends between checks.
    probe::run_check(|| {});
}

fn cases_in(package: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(package.join("tests/ui")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.extension() == Some("rs".as_ref()))
}

fn on_recording_toolchain() -> bool {
    let rustc = |argument| {
        let output = Command::new("rustc").arg(argument).output().expect("rustc runs");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    };
    rustc("--version").starts_with(RECORDED_WITH)
        && !Path::new(&rustc("--print=sysroot")).join("lib/rustlib/src").exists()
}
