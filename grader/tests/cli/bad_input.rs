//! Odd files, odd settings, and faults that are not the learner's.

use std::{fs, thread};

use pretty_assertions::assert_eq;

use crate::support::*;

const CASE: &str = "solutions/01_first/tests/ui/must_be_used.rs";

#[test]
fn an_exercise_has_several_names_and_a_wrong_one_gets_the_near_matches() {
    let course = Course::new();
    for name in ["2", "02", "second", "02_second", "02-Second", "exercises/02_second/"] {
        let report = course.run(&["grade", name, "--format=json"]).json();
        assert_eq!(report["exercises"].as_array().unwrap().len(), 1);
        assert_eq!(report["exercises"][0]["name"], "02_second");
    }
    course.run(&["grade", "secnod"]).refuses("did you mean `02_second`");
}

#[test]
fn what_is_not_there_is_named() {
    let course = Course::new();
    course.run(&["grade", "--submission", "nowhere"]).refuses("nowhere");
    run(course.command(&["grade"]).current_dir(course.beside(""))).refuses("--course DIR");
    let mut elsewhere = course.command(&["grade", "--solutions", "--course", "course"]);
    run(elsewhere.current_dir(course.beside(""))).exits(0);
}

#[test]
fn a_missing_answer_costs_only_its_own_exercise() {
    let course = Course::new();
    fs::remove_dir_all(course.root.join("exercises/01_first/src")).unwrap();
    course.save("02_second", REFERENCE);
    let report = course.run(&["grade", "--format=json"]).exits(1).json();
    assert_eq!(report["exercises"][0]["status"], "missing");
    assert_eq!(scores(&report), [0, 10, 0]);
}

#[test]
fn an_answer_grades_the_same_however_it_was_saved() {
    let course = Course::new();
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    let old_mac = |text: &str| text.replace('\n', "\r").into_bytes();
    for saved in [windows, utf16, old_mac] {
        course.save("01_first", saved(&forgetful()));
        course.save("02_second", saved(STARTER));
        let report = course.run(&["grade", "--format=json"]).json();
        assert_eq!(scores(&report), [8, 0, 0]);
        assert_eq!(report["exercises"][1]["status"], "untouched");
        assert_eq!(fs::read(course.answer_file("01_first")).unwrap(), saved(&forgetful()));
    }

    write(course.root.join("exercises/01_first/src/parts/Whole.rs"), forgetful());
    assert_eq!(course.grade("mod parts { pub mod whole; }\npub use parts::whole::*;")["score"], 8);
}

#[test]
#[ignore = "slow"]
fn a_broken_course_is_never_the_learners_fault() {
    for (path, from, to, cause) in [
        (
            "solutions/01_first/tests/hidden.rs",
            "double(31_337)",
            "nonsense()",
            "cannot find function `nonsense`",
        ),
        (
            "solutions/01_first/tests/hidden.rs",
            "62_674",
            "62_675",
            "`doubles_a_large_number` of 01_first is broken",
        ),
        (
            "solutions/01_first/tests/hidden.rs",
            "use small",
            "mod absent;\nuse small",
            "even against its starter",
        ),
        (
            CASE,
            "only_in_hidden_source();",
            "only_in_hidden_sauce();",
            "`must_be_used` of 01_first is broken",
        ),
        (CASE, "Yield::default", "Yeild::default", "`must_be_used` of 01_first is broken"),
        ("solutions/01_first/tests/hidden.rs", "double(31_337)", "todo!()", "is broken"),
        ("solutions/01_first/tests/hidden.rs", "points = 3", "points = three", "tests/hidden.rs"),
        (
            "solutions/01_first/tests/hidden.rs",
            "#[check(points = 3, seconds = 1)]",
            "#[test]",
            "not be scored",
        ),
        ("exercises/01_first/Cargo.toml", "title", "titel", "01_first/Cargo.toml"),
    ] {
        let course = Course::new();
        course.save("01_first", doubling("n + n"));
        course.edit(path, from, to);
        course.run(&["grade"]).refuses(cause);
        course.run(&["grade", "1", "--solutions"]).refuses(cause);
    }
}

#[test]
fn without_a_reference_the_starter_shows_a_broken_check_and_no_learner_sees_its_source() {
    for (path, from) in
        [("solutions/01_first/tests/hidden.rs", "double(31_337)"), (CASE, "Yield::default")]
    {
        let course = Course::new();
        course.remove_reference("01_first");
        course.save("01_first", REFERENCE);
        course.edit(path, from, &format!("{SECRET}_nonsense"));
        course.run(&["grade", "1"]).refuses("the course's own starter fails it too");
        assert!(!course.run(&["grade", "1", "--for-learner"]).exits(2).stderr.contains(SECRET));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_missing_linker_is_never_the_learners_fault() {
    let course = Course::new();
    course.run(&["prepare"]).exits(0);
    course.save("01_first", doubling(&format!("/* {:?} */ n * 2", course.root)));
    run(course.command(&["grade"]).env("PATH", course.beside("empty")))
        .refuses("cannot find its linker. Install");
    course.run(&["grade", "1"]).exits(0);
}

#[test]
#[ignore = "slow"]
fn neither_the_users_settings_nor_two_runs_nor_a_damaged_cache_change_a_verdict() {
    let mut course = Course::new();
    course.build = course.beside("build");
    let grade = || {
        let mut command = course.command(&["grade", "1", "--format=json"]);
        command.env("CARGO_TARGET_DIR", course.beside("theirs")).env("TRYBUILD", "overwrite");
        run(command.env("RUSTFLAGS", "-Cpanic=abort --cfg test -Dwarnings")).json()["score"].take()
    };
    course.save("01_first", forgetful());
    thread::scope(|scope| {
        for run in [scope.spawn(grade), scope.spawn(grade)] {
            assert_eq!(run.join().unwrap(), 8);
        }
    });
    assert!(!course.beside("theirs").exists());

    for (_, path) in files_in(&course.build.join("verdicts/01_first")) {
        write(&path, read(&path).replace("\"failed\"", "\"passed\""));
    }
    assert_eq!(grade(), 8);

    let mut rng = fastrand::Rng::with_seed(1);
    for (name, path) in files_in(&course.build) {
        let mut bytes = fs::read(&path).unwrap();
        if !name.ends_with(".seal") {
            bytes.iter_mut().step_by(97).for_each(|byte| *byte = rng.u8(..));
            write(path, bytes);
        }
    }
    assert_eq!(grade(), 8);
}
