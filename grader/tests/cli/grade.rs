//! Scores, verdicts and the report that a learner reads.

use insta::assert_snapshot;
use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::*;

/// Windows writes its paths with the other slash.
fn shown(ran: Ran) -> String {
    ran.stdout.replace('\\', "/")
}

#[test]
fn a_fresh_course_scores_nothing_and_says_where_to_begin() {
    assert_snapshot!(shown(Course::new().run(&["grade"]).exits(1)));
}

#[test]
fn the_references_score_full_marks() {
    let report = Course::new().run(&["grade", "--solutions", "--format=json"]).exits(0).json();
    assert_eq!([&report["schema"], &report["score"], &report["max_score"]], [1, 30, 30]);
    assert_eq!(
        check(&report["exercises"][0], "must_be_used"),
        &json!({ "name": "must_be_used", "kind": "compile_fail", "stage": 1, "status": "passed",
                 "points": 1, "max_points": 1, "message": "" })
    );
}

#[test]
fn a_failure_shows_its_diagnosis_a_diff_and_its_last_steps() {
    let course = Course::new();
    course.save("01_first", forgetful());
    course.save("02_second", doubling("n * 3"));
    course.save("03_raw", REFERENCE);
    assert_snapshot!(shown(course.run(&["grade"]).exits(1)));
    course.run(&["grade", "--exit-zero"]).exits(0);
    course.run(&["grade", "raw"]).exits(0);
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let course = Course::new();
    let coloured = |variables: &[&str]| {
        run(course.command(&["grade"]).envs(variables.iter().map(|name| (name, "1"))))
            .stdout
            .contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_build_error_has_a_path_that_opens_from_where_the_command_ran() {
    let course = Course::new();
    course.save("01_first", doubling("\"two\""));
    course.save("02_second", REFERENCE);
    contains(&shown(course.run(&["grade"])), "--> exercises/01_first/src/lib.rs:5:5");

    let subfolder = course.root.join("exercises/02_second/src");
    let text = run(course.command(&["grade"]).current_dir(&subfolder)).exits(1).stdout;
    let path = text.split_once("--> ").unwrap().1.split_once(":5:5").unwrap().0;
    assert!(subfolder.join(path).is_file(), "{path}");
    contains(&text, "error[E0308]");
    contains(&text, "Score 10/30");
}

#[test]
fn each_way_of_ending_early_gets_its_own_verdict_and_harms_no_other_check() {
    let course = Course::new();
    let early = "before the check had run to its end";
    for (body, status, message) in [
        ("panic!(\"no {n}\")", "failed", "panicked"),
        ("Vec::new()[n as usize]", "failed", "An index was out of bounds."),
        ("todo!(\"{n}\")", "failed", "todo!()"),
        ("println!(\"not yet implemented\"); n", "failed", "was not doubled"),
        ("println!(\"divide by zero\"); None::<u32>.unwrap()", "failed", "unwrapped a `None`"),
        ("std::process::exit(0)", "crashed", early),
        ("std::process::abort()", "crashed", early),
        (
            "println!(\"test result: ok. 1 passed\\npassed\"); std::process::exit(0)",
            "crashed",
            early,
        ),
        ("std::panic::set_hook(Box::new(|_| std::process::exit(0))); panic!()", "crashed", early),
        ("double(n) + 1", "crashed", "overflowed its stack"),
        ("loop { std::hint::spin_loop() }", "time_limit", "`double` never returned"),
        (
            "loop { std::thread::sleep(std::time::Duration::from_millis(50)) }",
            "time_limit",
            "time limit",
        ),
    ] {
        let report = course.grade(&doubling(body));
        expect(check(&report, "doubles_a_large_number"), status, message);
        assert_eq!(report["score"], 5, "{body}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_deadlock_is_a_failure_and_not_a_time_limit() {
    for wait in ["park()", "sleep(std::time::Duration::from_secs(3600))"] {
        let report = Course::new().grade(&doubling(&format!("loop {{ std::thread::{wait} }}")));
        expect(check(&report, "doubles_a_large_number"), "failed", "`double` never returned.");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn so_is_a_wait_on_a_socket_that_nobody_will_write_to() {
    let reads = "let (mut own, _other) = std::os::unix::net::UnixStream::pair().unwrap();
        std::io::Read::read(&mut own, &mut [0]).unwrap() as u32 + n";
    let report = Course::new().grade(&doubling(reads));
    expect(check(&report, "doubles_a_large_number"), "failed", "`double` never returned.");
}

#[test]
fn style_costs_nothing() {
    let course = Course::new();
    for answer in [
        format!("#![deny(warnings)]\n{}", doubling("let unused = 1; n * 2")),
        format!(
            "{REFERENCE}\n#[test]\nfn own() {{ panic!() }}\n#[cfg(test)]\ncompile_error!(\"own\");"
        ),
        doubling("print!(\"no line end\"); eprint!(\"\\u{1e}\\0\"); n * 2"),
        doubling("std::thread::spawn(|| loop { std::hint::spin_loop() }); n * 2"),
    ] {
        assert_eq!(course.grade(&answer)["score"], 10, "{answer}");
    }
}

#[test]
fn a_guard_scores_only_beside_another_check() {
    let report = Course::new().grade(&format!("// Begun.\n{STARTER}"));
    assert_eq!((&report["status"], &report["score"]), (&json!("failed"), &json!(0)));
    expect(check(&report, "must_be_used"), "passed", "starter passes this too");
}

#[test]
fn a_compile_fail_case_is_not_passed_by_leaving_the_api_out() {
    let course = Course::new();
    let case = "//@ diagnosis: It compiled.\nfn main() {\nsmall::more(1);\nsmall::more(\"one\"); //~ E0308 E0425\n}";
    write(course.root.join("solutions/01_first/tests/ui/takes_a_number.rs"), case);
    course.edit(
        "solutions/01_first/src/lib.rs",
        "#[must_use]",
        "pub fn more(_: u32) {}\n#[must_use]",
    );
    let report = course.grade(REFERENCE);
    expect(check(&report, "takes_a_number"), "build_error", "A right use of the API");
    contains(
        check(&report, "takes_a_number")["evidence"]["compiler_output"].as_str().unwrap(),
        "--> solutions/",
    );
}

#[test]
fn compile_fail_cases_neither_hide_nor_cause_one_anothers_errors() {
    let course = Course::new();
    let add_case = |name: &str, source: &str| {
        let path = course.root.join(format!("solutions/01_first/tests/ui/{name}.rs"));
        write(path, format!("//@ diagnosis: It compiled.\n{source}"));
    };
    // After a type error, the compiler never gets to the lint that `must_be_used` is about.
    add_case("takes_a_number", "fn main() {\nsmall::double(\"two\"); //~ E0308\n}");
    assert_eq!(course.grade(REFERENCE)["score"], 11);

    // This line is an error in a module of a larger crate, and none by itself.
    course.remove_reference("01_first");
    add_case("is_right", "fn own() {}\nfn main() {\ncrate::own(); //~ E0425\n}");
    let report = course.grade(REFERENCE);
    expect(check(&report, "is_right"), "failed", "It compiled.");
    assert_eq!(report["score"], 11);
}

#[test]
fn visible_checks_still_score_when_only_the_hidden_ones_do_not_build() {
    let report = Course::new()
        .grade(&REFERENCE.replace("yielded: bool,", "yielded: bool, _rc: std::rc::Rc<()>,"));
    expect(check(&report, "yields_first"), "build_error", "do not compile against this answer");
    assert_eq!(report["score"], 5);
}

#[test]
fn a_crate_that_the_learner_adds_gets_the_list_of_allowed_ones() {
    let course = Course::new();
    course.edit(
        "exercises/01_first/Cargo.toml",
        "[lib]",
        "[dependencies]\nfastrand = \"2\"\n[lib]",
    );
    for answer in [doubling("fastrand::u32(..n)"), format!("extern crate probe;\n{REFERENCE}")] {
        expect(&course.grade(&answer)["stopped"], "build_error", "only these crates: `std`");
    }
    for answer in [format!("#![no_std]\n{REFERENCE}"), doubling("thread::yield_now(); n * 2")] {
        let message = course.grade(&answer)["stopped"]["message"].to_string();
        assert!(
            message.contains("does not compile") && !message.contains("only these"),
            "{message}"
        );
    }
}

#[test]
fn a_weight_multiplies_the_points() {
    let course = Course::new();
    course.edit("exercises/01_first/Cargo.toml", "part =", "weight = 3\npart =");
    let report = course.grade(&forgetful());
    assert_eq!([&report["score"], &report["max_score"]], [24, 30]);
}

#[test]
fn a_verdict_is_reused_until_the_answer_or_a_check_changes() {
    let course = Course::new();
    let runs = course.beside("runs");
    let answer = doubling(&format!(
        "use std::io::Write;
         let mut runs = std::fs::File::options().create(true).append(true).open({runs:?}).unwrap();
         if n == 2 {{ runs.write_all(b\"x\").unwrap(); }}
         n * 2"
    ));
    course.grade(&answer);
    assert_eq!((course.grade(&answer)["score"].as_u64(), read(&runs).len()), (Some(10), 1));
    course.edit("solutions/01_first/tests/hidden.rs", "points = 3", "points = 4");
    assert_eq!((course.grade(&answer)["score"].as_u64(), read(&runs).len()), (Some(11), 2));
}

#[test]
fn a_time_limit_is_never_reused() {
    let course = Course::new();
    let go = course.beside("go");
    let answer = doubling(&format!("while !std::path::Path::new({go:?}).exists() {{}} n * 2"));
    assert_eq!(course.grade(&answer)["score"], 5);
    write(go, "");
    assert_eq!(course.grade(&answer)["score"], 10);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_to_the_grader_leaves_no_process_behind() {
    use rustix::process::{Pid, Signal, kill_process};

    for (signal, code) in [(Signal::INT, Some(130)), (Signal::KILL, None)] {
        let course = Course::new();
        course.edit("exercises/01_first/tests/visible.rs", "seconds = 1", "seconds = 1000");
        course.save("01_first", announcing_its_process(&course.beside("pid")));
        let mut grader = course.command(&["grade", "1"]).spawn().unwrap();
        let check = announced_process(&course.beside("pid"));
        kill_process(Pid::from_child(&grader), signal).unwrap();
        assert_eq!(grader.wait().unwrap().code(), code);
        wait_until_gone(check);
    }
}
