//! The handout, and the packages for Gradescope and Classroom 50.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;

use crate::formats::CLASSROOM_50;
use crate::support::*;

#[test]
fn a_handout_has_starters_and_no_trace_of_anyones_answer() {
    let course = Course::new();
    course.save("01_first", REFERENCE);
    course.run(&["reset", "1"]).exits(0);
    course.save("01_first", REFERENCE);
    write(course.root.join(".git/HEAD"), SECRET);
    course.run(&["handout", "../handout", "--exercise=1", "--exercise=3"]).exits(0);
    let handout = course.beside("handout");
    for (name, path) in files_in(&handout) {
        assert!(
            ![SECRET, "n * 2", "02_second"].iter().any(|secret| read(&path).contains(secret)),
            "{name}"
        );
    }

    write(handout.join(answer_path("01_first")), doubling("n + n"));
    let in_handout = |arguments| run(course.command(arguments).current_dir(&handout));
    let report = in_handout(&["grade"]).exits(1).stdout;
    contains(&report, "Score 4/8");
    contains(&report, "Hidden checks remain");
    in_handout(&["reset", "1"]).exits(0);
    assert_eq!(read(handout.join(answer_path("01_first"))), STARTER);
    in_handout(&["solution", "1", "--force"]).refuses("no `solutions/`");

    course.run(&["handout", "../handout"]).refuses("not empty");
    symlink("../../solutions/01_first/src/lib.rs", course.root.join("exercises/01_first/extra.rs"))
        .unwrap();
    course.run(&["handout", "../linked"]).refuses("could lead to a secret");
}

/// This one is made from the real course, and builds its own grader.
#[test]
fn the_classroom_50_bundle_is_a_whole_workspace_that_grades_by_itself() {
    let scratch = Course::new();
    let bundle = scratch.beside("bundle");
    run(scratch
        .command(&["classroom50", "--exercise=sleep", "--course"])
        .arg(repository())
        .arg(&bundle))
    .exits(0);
    let files = files_in(&bundle);
    assert!(files.iter().all(|(name, _)| !name.contains("solution") && !name.contains("hidden")));
    assert!(files.iter().map(|(_, path)| path.metadata().unwrap().len()).sum::<u64>() < 10 << 20);

    let checkout = scratch.beside("checkout");
    write(
        checkout.join(answer_path("06_sleep")),
        read(repository().join("solutions/06_sleep/src/lib.rs")),
    );
    let mut python = scratch.program("python3");
    python.arg(bundle.join("autograder.py")).current_dir(&checkout).envs(CLASSROOM_50);
    python
        .env("CARGO_TARGET_DIR", scratch.build.with_file_name("bundle"))
        .env_remove("WAKELAB_BUILD_DIR");
    run(&mut python).exits(0);
    let result: serde_json::Value =
        serde_json::from_str(&read(checkout.join("result.json"))).unwrap();
    assert!(
        result["score"] == result["max-score"] && result["score"].as_u64() > Some(0),
        "{result}"
    );
    xtask_starts_and_follows_the_graders_source(&scratch, &bundle.join("course"));
}

/// Part of the test above, so that the grader is built only once for both.
fn xtask_starts_and_follows_the_graders_source(scratch: &Course, workspace: &std::path::Path) {
    let grade = || {
        let mut cargo = scratch.program("cargo");
        cargo.args(["xtask", "grade"]).current_dir(workspace.join("exercises/06_sleep/tests"));
        run(cargo.env("CARGO_TARGET_DIR", scratch.build.with_file_name("bundle")))
    };
    fs::remove_dir_all(workspace.join("exercises/06_sleep/src")).unwrap();
    contains(&grade().exits(1).stdout, "missing  06_sleep");
    assert_eq!(grade().exits(1).stderr, "", "cargo was called though nothing had changed");
    write(workspace.join("xtask/tasks/src/book.rs"), "not Rust");
    grade().refuses("it did not build");
}

#[test]
fn the_gradescope_zip_holds_no_reference() {
    let course = Course::new();
    course.run(&["gradescope", "../autograder.zip"]).exits(0);
    let root = course.beside("autograder");
    let mut zip =
        zip::ZipArchive::new(File::open(course.beside("autograder.zip")).unwrap()).unwrap();
    zip.extract(root.join("source")).unwrap();
    assert!(root.join("source/setup.sh").is_file());
    for (name, path) in files_in(&root) {
        assert!(!read(path).contains("self.yielded"), "{name}");
    }
}
