//! `verify` finds each kind of fault in a course.

use std::fs;

use crate::support::*;

#[test]
fn a_sound_exercise_is_accepted_and_is_steady() {
    let course = Course::new();
    contains(&course.run(&["verify", "1"]).exits(0).stdout, "mistakes: 5, alternatives: 2");
    course.run(&["verify", "1", "--steady=4"]).exits(0);
    course.save("01_first", REFERENCE);
    course.run(&["verify", "1"]).exits(0);
}

#[test]
#[ignore = "slow"]
fn a_verdict_that_changes_between_runs_is_reported() {
    let course = Course::new();
    // Both ways fail the named check, so one run alone finds nothing wrong with the score.
    let fickle = "if std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0) % 2 == 0 \
                  { n * 3 } else { todo!() }";
    course.edit("solutions/01_first/mistakes.toml", "n * 3", fickle);
    let problems = course.run(&["verify", "1", "--steady=80"]).exits(1).stdout;
    contains(&problems, "mistake `triples` gets two verdicts from `doubles_");
}

#[test]
fn each_broken_promise_is_reported() {
    let course = Course::new();
    course.edit("exercises/01_first/.starter/lib.rs", "todo!(\"double {n}\")", "4");
    course.edit("exercises/01_first/README.md", "8", "9");
    course.edit("solutions/01_first/alternatives/adds.rs", "n + n", "n + 2");
    course.edit("solutions/01_first/mistakes.toml", "n * 3", "2 * n");
    course.edit("solutions/01_first/mistakes.toml", "n * n", "n * nonsense");
    course.edit("solutions/01_first/mistakes.toml", "never yielded", "something else");
    course.edit(
        "solutions/01_first/tests/hidden.rs",
        "use small",
        "#[check(guard)]\nfn idle() {}\nuse small",
    );
    let problems = course.run(&["verify", "1"]).exits(1).stdout;
    for problem in [
        "starter compiles with warnings",
        "starter passes `doubles_two`",
        "alternative `adds.rs` fails `doubles_a_large_number`",
        "mistake `triples` passes `doubles_two`",
        "mistake `squares` was not run",
        "mistake `never_yields` should be told \"something else\"",
        "no mistake fails `idle`",
        "a code block of the lesson fails",
    ] {
        contains(&problems, problem);
    }
}

/// Adds a hidden check with `body`, and a mistake that names it and doubles 5 by `doubling`.
fn verify_a_new_check(body: &str, doubling: &str, diagnosis: &str) -> Ran {
    let course = Course::new();
    let hidden = course.root.join("solutions/01_first/tests/hidden.rs");
    write(&hidden, format!("{}#[check(seconds = 1)]\nfn added() {{ {body} }}\n", read(&hidden)));
    let mistakes = course.root.join("solutions/01_first/mistakes.toml");
    let mistake = format!(
        "[[mistake]]\nname = 'added'\ncheck = 'added'\ndiagnosis = '{diagnosis}'\n\
         edits = [{{ replace = 'n * 2', with = 'if n == 5 {{ {doubling} }} else {{ n * 2 }}' }}]\n"
    );
    write(&mistakes, read(&mistakes) + &mistake);
    course.run(&["verify", "1"])
}

#[test]
#[ignore = "slow"]
fn a_check_with_no_assertion_is_refused_whatever_breaks_beside_it() {
    for (doubling, diagnosis) in [
        ("todo!()", "todo"),
        ("n - 9", "panicked"),
        ("loop { std::thread::park() }", "never finished"),
        ("std::process::exit(0)", "exited"),
        ("nonsense", "compile"),
    ] {
        let problems = verify_a_new_check("double(5);", doubling, diagnosis).exits(1).stdout;
        contains(&problems, "no mistake fails `added`");
    }
}

#[test]
fn a_case_is_not_proven_by_a_mistake_that_breaks_its_right_lines() {
    let course = Course::new();
    let mistakes = "solutions/01_first/mistakes.toml";
    course.edit(mistakes, r##""#[must_use]", with"##, r##""#[derive(Default)]", with"##);
    let problems = course.run(&["verify", "1"]).exits(1).stdout;
    contains(&problems, "no mistake fails `must_be_used`");
    contains(
        &problems,
        "should first fail `must_be_used`, and its learner would see `doubles_two`",
    );
}

#[test]
fn a_check_with_a_plain_assertion_is_accepted() {
    verify_a_new_check("assert_eq!(double(5), 10);", "7", "panicked").exits(0);
}

#[test]
#[ignore = "slow"]
fn a_malformed_exercise_is_refused_by_file() {
    for (path, from, to) in [
        ("exercises/01_first/Cargo.toml", "\"The third hint.\"", "\"The third.\", \"A fourth.\""),
        ("solutions/01_first/mistakes.toml", "replace = \"n * 2\"", "replace = \"n * 9\""),
        ("solutions/01_first/mistakes.toml", "check = \"finishes\"", "check = \"gone\""),
        ("solutions/01_first/tests/hidden.rs", "{Yield, double}", "*"),
        ("solutions/01_first/tests/hidden.rs", "fn yields_first", "fn finishes"),
        ("solutions/01_first/tests/ui/must_be_used.rs", "//~ unused_must_use", "//~"),
    ] {
        let course = Course::new();
        course.edit(path, from, to);
        course.run(&["verify", "1"]).refuses(path);
    }
    for path in ["exercises/01_first/README.md", "solutions/01_first/src/lib.rs"] {
        let course = Course::new();
        fs::remove_file(course.root.join(path)).unwrap();
        course.run(&["verify", "1"]).refuses(path);
    }
}

#[test]
fn every_flaw_of_every_exercise_is_listed_at_once() {
    let course = Course::new();
    course.edit("solutions/01_first/mistakes.toml", "check = \"finishes\"", "check = \"finishs\"");
    course.edit("solutions/01_first/alternatives/adds.rs", "n + n", "n + 2");
    fs::remove_file(course.root.join("exercises/01_first/README.md")).unwrap();
    course.edit("exercises/02_second/Cargo.toml", "title", "titel");
    let listed = course.run(&["verify"]).exits(2).stdout;
    for problem in [
        "no check is called `finishs`; did you mean `finishes`",
        "exercises/01_first/README.md: write a lesson",
        "alternative `adds.rs` fails",
        "exercises/02_second/Cargo.toml: ",
        "ok  03_raw",
    ] {
        contains(&listed, problem);
    }
}

#[test]
fn a_new_exercise_is_sound_and_is_held_to_no_quota_unless_the_course_says_so() {
    let course = Course::new();
    for (name, cause) in [
        ("turns", "as in `04_rate_limit`"),
        ("../4_x", "a number and words"),
        ("3_turns", "03_raw has that number"),
        ("04_first", "01_first is called `first`"),
        ("04_async", "cannot name"),
    ] {
        course.run(&["new", name]).refuses(cause);
    }
    write(course.root.join("solutions/05_notes/mine.txt"), "mine");
    course.run(&["new", "05_notes"]).refuses("in the way");

    course.run(&["new", "04_take_turns"]).exits(0);
    contains(
        &course.run(&["verify", "4"]).exits(0).stdout,
        "mistakes: 2, alternatives: 0, problems: 0",
    );
    assert_eq!(scores(&course.run(&["grade", "4", "--solutions", "--format=json"]).json()), [20]);
    course.edit("Cargo.toml", "1-3", "1-4");
    let listed = course.run(&["verify", "4"]).exits(2).stdout;
    for quota in ["a compile-fail case", "five or more mistakes", "two or more right answers"] {
        contains(&listed, quota);
    }
    course.edit("Cargo.toml", "1-4", "1-3");
    fs::remove_file(course.root.join("solutions/04_take_turns/mistakes.toml")).unwrap();
    contains(
        &course.run(&["verify", "4"]).exits(1).stdout,
        "no mistake fails `asks_to_be_polled_again`",
    );
}
