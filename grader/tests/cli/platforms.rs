//! The scripts that Gradescope and Classroom 50 run. A fault never leaves a score.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::sandbox::without_landlock;
use crate::support::*;

/// Gradescope's container, as `setup.sh` leaves it, with a submission that earns 28.
struct Gradescope {
    course: Course,
    grader: PathBuf,
    results: PathBuf,
}

impl Gradescope {
    fn new() -> Self {
        let course = Course::new();
        course.run(&["gradescope", "../autograder.zip"]).exits(0);
        let zip = File::open(course.beside("autograder.zip")).unwrap();
        zip::ZipArchive::new(zip).unwrap().extract(course.beside("autograder/source")).unwrap();
        // The tests share built dependencies, and the zip's shorter lock file would rebuild them.
        write(
            course.beside("autograder/source/course/Cargo.lock"),
            read(course.root.join("Cargo.lock")),
        );
        course.submission("autograder/submission/work", &forgetful());

        let grader = course.beside("home/bin/wakelab");
        write_script(&grader, &format!("exec {WAKELAB:?} \"$@\""));
        let sysroot = run(course.program("rustc").arg("--print=sysroot")).stdout;
        symlink(sysroot.trim(), course.beside("home/toolchain")).unwrap();
        fs::create_dir_all(&course.build).unwrap();
        symlink(&course.build, course.beside("home/build")).unwrap();
        Self { grader, results: course.beside("autograder/results/results.json"), course }
    }

    fn autograder(&self) -> Command {
        let mut autograder =
            self.course.program(self.course.beside("autograder/source/run_autograder"));
        autograder
            .env("AUTOGRADER_ROOT", self.course.beside("autograder"))
            .env("WAKELAB_HOME", self.course.beside("home"))
            .env("WAKELAB_USER", "no-such-user");
        autograder
    }
}

#[test]
fn gradescope_gets_a_score_only_when_grading_finishes() {
    let gradescope = Gradescope::new();
    run(&mut gradescope.autograder()).exits(0);
    assert_eq!(serde_json::from_str::<Value>(&read(&gradescope.results)).unwrap()["score"], 28);

    // The grader is killed halfway through its report.
    write_script(&gradescope.grader, r#"case "$*" in *--format*) echo {; kill -KILL $$; esac"#);
    run(&mut gradescope.autograder()).exits(137);
    assert!(!gradescope.results.exists());
}

#[test]
fn only_a_missing_landlock_lifts_the_sandbox_on_gradescope() {
    let gradescope = Gradescope::new();
    let no_such_user = run(without_landlock(&mut gradescope.autograder())).exits(2).stderr;
    assert!(
        no_such_user.contains("no user called") || no_such_user.contains("only root can act"),
        "{no_such_user}"
    );
    assert!(!gradescope.results.exists());

    let full_once = r#"case "$*" in *--unconfined*) ;; *) echo No space left >&2; exit 2; esac"#;
    write_script(&gradescope.grader, full_once);
    run(&mut gradescope.autograder()).refuses("No space left");
    assert!(!gradescope.results.exists());
}

#[test]
fn a_fault_leaves_classroom_50_no_result_not_even_the_students_own() {
    let course = Course::new();
    let checkout = course.submission("checkout", REFERENCE);
    write(checkout.join("result.json"), r#"{"score": 30}"#);
    course.run(&["classroom50", "../bundle"]).exits(0);
    write_script(&course.beside("bin/cargo"), "echo {; echo No space left >&2; exit 2");

    let mut python = course.program("python3");
    python.arg(course.beside("bundle/autograder.py")).current_dir(&checkout);
    run(python.env("PATH", path_with(&course.beside("bin")))).refuses("No space left");
    assert!(!checkout.join("result.json").exists());
}
