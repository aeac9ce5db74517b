//! Each limit ends what passes it, is named in the verdict, and costs nothing else.

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::support::*;

fn graded(course: &Course, submission: &std::path::Path) -> Value {
    let mut report = course.grade_submission(submission, &["--format=json"]).exits(1).json();
    assert_eq!(scores(&report)[1..], [10, 10]);
    report["exercises"][0].take()
}

#[test]
#[ignore = "slow"]
fn a_check_is_held_to_each_limit() {
    let course = Course::new();
    // Only the limit under test should end it, however slow the machine.
    course.edit("exercises/01_first/tests/visible.rs", "seconds = 1", "seconds = 60");
    let nap = "std::thread::sleep(std::time::Duration::from_millis(1))";
    for (body, limit) in [
        ("let mut all = Vec::new(); loop { all.push(vec![1_u8; 1 << 20]) }".into(), "memory limit"),
        ("vec![1_u8; 1 << 40].len() as u32".into(), "memory limit"),
        ("loop { std::thread::spawn(|| loop { std::thread::park() }); }".into(), "256 threads"),
        ("loop { println!(\"{}\", \"x\".repeat(1000)) }".into(), "output limit"),
        ("loop { print!(\"{}\", \"x\".repeat(9000)) }".into(), "output limit"),
        (
            "use std::fs::*; create_dir(\"a\").unwrap();
             loop { create_dir(\"b\").and(rename(\"a\", \"b/a\")).and(rename(\"b\", \"a\")).unwrap() }"
                .into(),
            "disk limit",
        ),
        ("std::fs::write(\"a\", vec![1; 65 << 20]).unwrap(); 4".into(), "disk limit"),
        (
            "for i in 0.. { std::fs::write(i.to_string(), vec![1; 1 << 20]).unwrap() } 4".into(),
            "disk limit",
        ),
        (
            "for i in 0..2000 { std::fs::write(i.to_string(), \"\").unwrap() } 4".into(),
            "1000 files",
        ),
        (
            format!(
                "let mut open = Vec::new();
                 loop {{
                     std::fs::write(\"a\", vec![1; 1 << 20]).unwrap();
                     open.push(std::fs::File::open(\"a\"));
                     std::fs::remove_file(\"a\").unwrap();
                     {nap};
                 }}"
            ),
            "disk limit",
        ),
    ] {
        let answer = doubling(&format!("if n != 2 {{ return n * 2; }} {body}"));
        let report = graded(&course, &course.submission("greedy", &answer));
        expect(check(&report, "doubles_two"), "resource_limit", limit);
        assert_eq!(report["score"], 8, "{body}");
    }
}

#[test]
fn files_that_come_and_go_are_within_the_limit() {
    let course = Course::new();
    course.edit("exercises/01_first/tests/visible.rs", "seconds = 1", "seconds = 60");
    // Two threads, so that one is at work while the grader has the other's core.
    let answer = doubling(
        "let began = std::time::Instant::now();
         let churn = |names: std::ops::Range<u32>| while began.elapsed().as_secs() < 1 {
             names.clone().for_each(|name| std::fs::write(name.to_string(), \"text\").unwrap());
             names.clone().for_each(|name| std::fs::remove_file(name.to_string()).unwrap());
         };
         if n == 2 {
             std::thread::scope(|scope| {
                 scope.spawn(|| churn(0..400));
                 churn(400..800);
             });
         }
         n * 2",
    );
    course.grade_submission(&course.submission("tidy", &answer), &[]).exits(0);
}

#[test]
#[ignore = "slow"]
fn a_build_that_never_ends_is_ended() {
    let course = Course::new();
    let answer =
        format!("#![allow(long_running_const_eval)]\n{REFERENCE} pub const N: () = loop {{}};");
    let report = graded(&course, &course.submission("endless", &answer));
    expect(&report["stopped"], "time_limit", "The build hit its time limit");
}

#[test]
fn an_answer_past_a_limit_of_intake_is_refused() {
    let course = Course::new();
    let comment = |bytes| format!("//{}", "x".repeat(bytes));
    for (files, limit) in [
        (vec![("large.rs".to_owned(), comment(1 << 20))], "limit of 1 MiB"),
        ((0..5).map(|n| (format!("{n}.rs"), comment(1_000_000))).collect(), "limit of 4 MiB"),
        ((0..100).map(|n| (format!("{n}.rs"), String::new())).collect(), "limit of 100 Rust files"),
        ((0..5000).map(|n| (format!("{n}.txt"), String::new())).collect(), "limit of 5000 files"),
        (vec![("a/".repeat(30) + "deeper.rs", String::new())], "deeper than"),
        (vec![("a/".repeat(8) + "deep.rs", String::new())], "limit of 8 levels"),
    ] {
        let submission = course.submission(limit, REFERENCE);
        for (name, text) in files {
            write(submission.join("exercises/01_first/src").join(name), text);
        }
        expect(&graded(&course, &submission)["stopped"], "refused", limit);
    }
}

#[test]
fn past_the_deadline_what_is_left_is_scored_as_over_time() {
    let course = Course::new();
    let submission =
        course.submission("slow", &doubling(&format!("/* {:?} */ n * 2", course.root)));
    let report =
        course.grade_submission(&submission, &["1", "--format=json", "--deadline=0"]).json();
    expect(&report["exercises"][0]["stopped"], "time_limit", "whole submission");
    course.grade_submission(&submission, &["--deadline=1000"]).exits(0);
}
