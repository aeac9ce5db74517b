//! Grading as macOS and Windows do, which a variable selects on Linux.

use serde_json::Value;

use crate::support::*;

const HIDDEN: &str = "solutions/01_first/tests/hidden.rs";
const MISTAKES: &str = "solutions/01_first/mistakes.toml";

fn portably(course: &Course, arguments: &[&str]) -> Ran {
    run(course.command(arguments).env(PORTABLE, "1"))
}

fn grade(course: &Course, answer: &str) -> Value {
    course.save("01_first", answer);
    portably(course, &["grade", "1", "--format=json"]).json()["exercises"][0].take()
}

/// The verdicts on `checks`, which are run as the first exercise's hidden ones.
fn outcome_of(checks: &str) -> Value {
    let course = Course::new();
    course.remove_reference("01_first");
    write(course.root.join(HIDDEN), checks);
    grade(&course, REFERENCE)
}

#[test]
#[ignore = "slow"]
fn a_check_that_times_itself_tells_a_hang_from_a_spin_and_from_slow_work() {
    let outcome = outcome_of(include_str!("../fixture/portable/time.rs"));
    for (name, status, message) in [
        ("deadlocks", "time_limit", "Its own words. It hit the time limit, asleep for 1 s."),
        ("polls_for_ever", "time_limit", "asleep for 1 s"),
        ("holds_the_output", "time_limit", "asleep for 1 s"),
        ("spins", "time_limit", "busy for 1 s"),
        ("hangs_in_a_scene", "failed", "The scene's own words."),
        ("works_and_sleeps_in_turn", "passed", ""),
        ("waits_in_the_kit", "passed", ""),
    ] {
        expect(check(&outcome, name), status, message);
    }
}

#[test]
fn spins_timers_and_races_are_found_without_the_kernels_help() {
    let outcome = outcome_of(include_str!("../fixture/portable/threads.rs"));
    for name in ["sees_a_spin", "sees_a_slow_timer", "sees_a_sleep", "counts_under_one_lock"] {
        expect(check(&outcome, name), "passed", "");
    }
    expect(check(&outcome, "counts_under_two_locks"), "failed", "A count was lost.");
}

#[test]
fn a_panic_has_its_line_even_if_a_second_one_aborts() {
    let (course, line) = (Course::new(), "n.checked_sub(9).unwrap()");
    let bomb = "struct Bomb; impl Drop for Bomb { fn drop(&mut self) { panic!() } } let _b = Bomb;";
    for before in ["", bomb] {
        let outcome = grade(&course, &doubling(&format!("{before}\n{line}")));
        let verdict = check(&outcome, "doubles_two");
        expect(verdict, "failed", "It unwrapped a `None`.");
        assert_eq!(verdict["stands"][0]["at"][0]["text"], line, "{verdict:#}");
    }
}

#[test]
fn no_verdict_passes_from_one_system_to_the_other() {
    let course = Course::new();
    let hangs = doubling("if n == 2 { loop { std::thread::park() } } else { n * 2 }");
    expect(check(&course.grade(&hangs), "doubles_two"), "failed", "never finished");
    expect(check(&grade(&course, &hangs), "doubles_two"), "time_limit", "never finished");
}

#[test]
fn the_switch_grades_no_submission() {
    let course = Course::new();
    let submission = course.submission("class/ada", REFERENCE);
    let [ada, class, out] = [submission, course.beside("class"), course.beside("out")]
        .map(|path| path.to_str().unwrap().to_owned());
    for command in [&["grade", "--submission", &ada][..], &["class", &class, "--out", &out]] {
        portably(&course, command).refuses("WAKELAB_PORTABLE is set");
        portably(&course, &[command, &["--unconfined"]].concat()).refuses("unset it");
    }
}

#[test]
fn verify_wants_each_mistake_caught_and_named_or_else_listed() {
    let course = Course::new();
    course.edit(MISTAKES, "n * 3", "2 * n");
    course.edit(MISTAKES, "never yielded", "something else");
    let problems = portably(&course, &["verify", "1"]).exits(1).stdout;
    contains(&problems, "mistake `triples` passes `doubles_two`");
    contains(&problems, "add `needs_linux = \"to_be_named\"`");

    course.edit(MISTAKES, "\"triples\"", "\"triples\"\nneeds_linux = \"to_be_named\"");
    course.edit(MISTAKES, "\"never_yields\"", "\"never_yields\"\nneeds_linux = \"to_be_named\"");
    contains(&portably(&course, &["verify", "1"]).exits(1).stdout, "problems: 1");
    course.edit(
        MISTAKES,
        "triples\"\nneeds_linux = \"to_be_named",
        "triples\"\nneeds_linux = \"to_fail",
    );
    portably(&course, &["verify", "1"]).exits(0);
    // The key excuses nothing on Linux.
    contains(&course.run(&["verify", "1"]).exits(1).stdout, "mistake `triples` passes");
}
