//! What counts as an exercise or a check, and how exercises are named.

use std::fs;
use std::path::Path;

use pretty_assertions::assert_eq;

use crate::support::*;

#[track_caller]
fn graded(course: &Course, working_folder: &Path, names: &[&str]) -> Vec<String> {
    let mut grade = course.command(&["grade", "--format=json", "--course"]);
    let report = run(grade.arg(&course.root).args(names).current_dir(working_folder)).json();
    let exercises = report["exercises"].as_array().unwrap().iter();
    exercises.map(|exercise| exercise["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn ranges_lists_and_paths_name_exercises() {
    let course = Course::new();
    let inside = course.root.join("exercises/02_second");
    write(inside.join(".backups/1/lib.rs"), STARTER);
    let absolute = course.answer_file("02_second");
    for (folder, name) in [
        (&course.root, "exercises/02_second/src/lib.rs"),
        (&course.root, "exercises/02_second/.backups/1"),
        (&course.root, "solutions/02_second/tests/hidden.rs"),
        (&course.root, "second/"),
        (&course.beside(""), "exercises/02_second/src/lib.rs"),
        (&course.beside(""), absolute.to_str().unwrap()),
        (&course.root.join("exercises/01_first"), "../02_second/src/gone.rs"),
        (&inside, "."),
        (&inside, "src/lib.rs:3:1"),
        (&inside.join("tests"), ".."),
    ] {
        assert_eq!(graded(&course, folder, &[name]), ["02_second"], "{name}");
    }
    for (name, meant) in [
        ("1-2", &["01_first", "02_second"][..]),
        ("02-9", &["02_second", "03_raw"]),
        ("3,first", &["01_first", "03_raw"]),
        ("1-2, 2,exercises/03_raw", &EXERCISES),
        (".", &EXERCISES),
    ] {
        assert_eq!(graded(&course, &course.root, &[name]), meant, "{name}");
    }

    run(course.command(&["grade", "secnod"]).current_dir(&inside)).refuses("did you mean");
    course.run(&["grade", "exercises/nothing"]).refuses("no exercise is called");
    course.run(&["grade", "1,7"]).refuses("no exercise is called `7`");
    course.run(&["grade", "3-1"]).refuses("no exercise has a number from 3 to 1");
    course.run(&["reset", "1-2"]).refuses("name one");
    course.run(&["hint", "."]).refuses("name one");
    contains(&run(course.command(&["hint", "."]).current_dir(&inside)).stdout, "for 02_second");
}

#[test]
fn other_folders_among_the_exercises_are_passed_over() {
    let course = Course::new();
    let exercises = course.root.join("exercises");
    fs::create_dir(exercises.join("notes")).unwrap();
    write(exercises.join("README.md"), "mine");
    write(exercises.join("02_withdrawn/.backups/1/lib.rs"), STARTER);
    write(exercises.join("scratch/Cargo.toml"), "[package]\nname = \"scratch\"\n");
    for name in ["02_second_old", "02_second copy", "02_a", "02_b", "old_second", "9_second", "b"] {
        copy(&exercises.join("02_second"), &exercises.join(name));
    }
    copy(&course.root.join("solutions/02_second"), &course.root.join("solutions/02_second_old"));
    course.edit("exercises/02_a/Cargo.toml", "exercise-02_second", "another-name");
    fs::remove_file(exercises.join("02_b/Cargo.toml")).unwrap();

    assert_eq!(graded(&course, &course.root, &[]), EXERCISES);
    assert_eq!(graded(&course, &course.root, &["2", "second"]), ["02_second"]);
    course.run(&["grade", "02_second_old"]).refuses("is a copy of 02_second");
}

#[test]
fn a_damaged_exercise_is_an_error_and_not_a_lower_total() {
    for gone in ["exercises/01_first/Cargo.toml", "solutions/01_first/tests/hidden.rs"] {
        let course = Course::new();
        fs::remove_file(course.root.join(gone)).unwrap();
        course.run(&["grade"]).refuses(gone);
    }
}

/// A link to itself is one path that even root cannot read.
#[test]
#[cfg(unix)]
fn what_cannot_be_read_is_not_taken_to_be_absent() {
    for path in ["solutions", "solutions/01_first", "exercises/01_first"] {
        let course = Course::new();
        fs::remove_dir_all(course.root.join(path)).unwrap();
        std::os::unix::fs::symlink(course.root.join(path), course.root.join(path)).unwrap();
        course.run(&["grade"]).refuses("symbolic links");
    }
}

#[test]
fn each_exercise_has_hidden_checks_or_not_by_itself() {
    let course = Course::new();
    EXERCISES.iter().for_each(|name| course.save(name, REFERENCE));
    fs::remove_dir_all(course.root.join("solutions/02_second")).unwrap();
    assert_eq!(scores(&course.run(&["grade", "--format=json"]).exits(0).json()), [10, 4, 10]);

    fs::remove_dir_all(course.root.join("solutions")).unwrap();
    write(course.root.join("solutions/01_first/src/lib.rs"), "// A learner's own.");
    assert_eq!(scores(&course.run(&["grade", "--format=json"]).exits(0).json()), [4, 4, 4]);
    course.run(&["solution", "1"]).refuses("no `solutions/`");
}

#[test]
fn a_check_that_is_configured_out_does_not_count() {
    let course = Course::new();
    let more = r#"
        #[cfg(any())] #[check] fn never() {}
        #[check] #[cfg(test)] fn only_under_cargo_test() {}
        #[cfg(all(unix, windows))] #[check] fn on_no_system() {}
        #[cfg_attr(feature = "slow", check)] fn with_a_feature() {}
        #[cfg(test)] mod own { #[test] fn of_a_helper() {} }
        #[cfg(target_os = "plan9")] #[check(points = 100)] fn on_each_system() {}
        #[cfg(not(target_os = "plan9"))] #[check(points = 5)] fn on_each_system() {}
        #[cfg_attr(any(unix, windows), check(points = 20))] fn on_most_systems() {}
    "#;
    let hidden = course.root.join("solutions/01_first/tests/hidden.rs");
    write(&hidden, read(&hidden) + more);
    let report = course.grade(REFERENCE);
    assert_eq!([&report["score"], &report["max_score"]], [35, 35]);
}
