//! `list`, `hint`, `trace`, `solution` and `reset`.

use std::fs;

use insta::assert_snapshot;
use pretty_assertions::assert_eq;

use crate::support::*;

#[test]
fn list_follows_from_the_answers() {
    let course = Course::new();
    course.save("02_second", forgetful());
    course.save("03_raw", REFERENCE);
    assert_snapshot!(course.run(&["list"]).exits(0).stdout);
}

#[test]
fn list_names_the_routes_and_watch_takes_no_other() {
    let course = Course::new();
    course.run(&["watch", "--route=long"]).refuses("this course has none");
    for (name, routes) in EXERCISES.iter().zip(["'long', 'ends'", "'long'", "'ends', 'long'"]) {
        let manifest = format!("exercises/{name}/Cargo.toml");
        course.teach(&manifest, &format!("routes = [{routes}]"));
    }
    contains(&course.run(&["list"]).exits(0).stdout, "Routes\n  long  1-3\n  ends  1,3\n");
    course.run(&["watch", "--route=short"]).refuses("no route `short`; this course has long, ends");
}

#[test]
fn each_hint_goes_one_level_further_in_the_exercise_being_worked_on() {
    let course = Course::new();
    course.save("02_second", forgetful());
    for given in [1, 2, 3, 3] {
        let hints = course.run(&["hint"]).exits(0).stdout;
        assert_eq!(hints.matches("of 3 for 02_second").count(), given, "{hints}");
    }
    assert_eq!(course.run(&["hint", "1"]).stdout, "Hint 1 of 3 for 01_first\n  The first hint.\n");
}

#[test]
fn trace_shows_the_first_failure_even_if_it_is_a_case() {
    let course = Course::new();
    course.save("01_first", REFERENCE.replace("#[must_use]", ""));
    contains(&course.run(&["trace", "1"]).stdout, "failed: 01_first::must_be_used");
}

#[test]
fn trace_makes_a_stale_waker_plain() {
    let course = Course::new();
    let poll_twice = "let _ = task.poll();\nlet _ = task.poll_with_new_waker();\ntask.wait_for_wake();\nrequire!(task";
    course.edit("solutions/01_first/tests/hidden.rs", "require!(task", poll_twice);
    let stale = REFERENCE
        .replace("yielded: bool", "first: Option<std::task::Waker>")
        .replace("std::mem::replace(&mut self.yielded, true)", "false")
        .replace("context.waker()", "self.first.get_or_insert(context.waker().clone())");
    course.save("01_first", stale);
    assert_snapshot!(course.run(&["trace", "1", "yields"]).exits(0).stdout.replace('\\', "/"));
    contains(&course.run(&["trace", "1", "finishes", "--solutions"]).stdout, "poll(w1) → Ready");
    course.run(&["trace", "1", "finnishes"]).refuses("did you mean `finishes`");
}

#[test]
fn the_solution_waits_for_a_pass_unless_the_learner_insists() {
    let course = Course::new();
    course.save("01_first", doubling("n * 3"));
    assert!(!course.run(&["solution", "1"]).exits(1).stdout.contains("n * 2"));
    contains(&course.run(&["solution", "1", "--force"]).exits(0).stdout, "n * 2");
    course.save("01_first", doubling("n + n"));
    write(course.root.join("solutions/01_first/DEBRIEF.md"), "A shift would do too.\r\n");
    let to_read = course.run(&["solution", "1"]).exits(0).stdout;
    assert!(to_read.starts_with("A shift would do too.\n") && !to_read.contains("n + n"));
    contains(&to_read, REFERENCE);
    let both = course.run(&["solution", "1", "--diff"]).exits(0).stdout;
    ["n + n", "n * 2"].iter().for_each(|code| contains(&both, code));
}

#[test]
fn reset_keeps_every_answer_that_it_replaces() {
    let course = Course::new();
    let exercise = course.root.join("exercises/01_first");
    write(exercise.join("src/notes.txt"), "mine");
    course.run(&["reset", "1"]).exits(0);
    course.save("01_first", "second\r\n");
    contains(&course.run(&["reset", "1"]).exits(0).stdout, ".backups");
    course.run(&["reset", "1"]).exits(0);
    assert_eq!(read(course.answer_file("01_first")), STARTER);
    assert_eq!(read(exercise.join(".backups/1/notes.txt")), "mine");

    course.save("01_first", "third");
    course.run(&["reset", "1", "--undo"]).exits(0);
    assert_eq!(read(course.answer_file("01_first")), "second\r\n");
    assert_eq!(read(exercise.join(".backups/3/lib.rs")), "third");

    fs::remove_dir_all(course.root.join("exercises/02_second/src")).unwrap();
    course.run(&["reset", "2"]).exits(0);
    assert_eq!(read(course.answer_file("02_second")), STARTER);
    course.run(&["reset", "2", "--undo"]).refuses("no backup");
}

#[test]
fn reset_minds_backups_that_were_named_by_hand() {
    let course = Course::new();
    let backups = course.root.join("exercises/01_first/.backups");
    write(backups.join("007/lib.rs"), "first");
    write(backups.join("best/lib.rs"), "best");
    course.save("01_first", "second");
    course.run(&["reset", "1", "--undo"]).exits(0);
    assert_eq!(read(course.answer_file("01_first")), "first");
    assert_eq!(
        ["8", "best"].map(|name| read(backups.join(name).join("lib.rs"))),
        ["second", "best"]
    );
}
