//! A fault at each place where the grader starts a process, opens a file or makes a socket.
//!
//! Every run must end in the right score or in an error, and the next in the right score.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use pretty_assertions::assert_eq;

use crate::interposer::{Answer, Call, interposed};
use crate::support::*;

/// A call, with what differs from run to run left out of its path.
type Place = (&'static str, String);

#[derive(Clone, Copy, Debug)]
enum Lasting {
    /// Only this call at the place, counted from 0.
    Once(usize),
    ForGood,
}

fn place_of(call: &Call) -> Option<Place> {
    // The loader opens libraries before the grader has a say, and its report is no file.
    let is_the_loaders =
        call.name == "open" && call.path.contains(".so") && !call.path.contains("/build/");
    let is_no_file = call.name == "write" && call.path.is_empty();
    if !call.is_the_graders() || is_the_loaders || is_no_file {
        return None;
    }
    let varies = |part: &str| {
        part.starts_with(".tmp") || part.chars().filter(char::is_ascii_digit).count() > 2
    };
    let steady = call
        .path
        .split('/')
        .map(|part| if varies(part) || part.parse::<u32>().is_ok() { "*" } else { part });
    // One walk opens all that lies below a folder of these.
    let path = steady.collect::<Vec<_>>().join("/");
    let walked = ["/incremental/", "/dependencies/target/", "/grader/probe/", "/sys/", "/usr/"];
    let end = walked.iter().find_map(|folder| Some(path.find(folder)? + folder.len()));
    let end = end.filter(|_| call.name != "exec").unwrap_or(path.len());
    Some((call.name, path[..end].to_owned()))
}

/// A course of its own, whose checks use a socket and a file.
fn course() -> Course {
    let mut course = Course::new();
    course.build = course.beside("build");
    for name in &EXERCISES[1..] {
        fs::remove_dir_all(course.root.join("exercises").join(name)).unwrap();
    }
    let works =
        "let _ = probe::net::pair(); std::fs::write(\"file\", \"text\").unwrap(); if_stuck(";
    course.edit("solutions/01_first/tests/hidden.rs", "if_stuck(", works);
    course
}

/// Tries each place that is not yet `done`. `fresh` readies a command whose answer earns 8,
/// and `score` reads what a run gave it.
fn sweep(
    done: &mut BTreeSet<Place>,
    mut fresh: impl FnMut() -> Command,
    score: impl Fn(&Ran) -> Option<u64>,
) {
    let mut places = BTreeMap::<Place, usize>::new();
    run(&mut fresh());
    let clean = interposed(&mut fresh(), |call| {
        place_of(call).inspect(|place| *places.entry(place.clone()).or_default() += 1);
        Answer::Allow
    });
    assert_eq!(score(&clean), Some(8), "{clean:#?}");
    places.retain(|place, _| done.insert(place.clone()));
    assert!(places.len() > 5, "{places:#?}");

    for (place, count) in places {
        // A call with no path is made from many places, so each is tried.
        let single = if place.1.is_empty() { count.min(12) } else { 1 };
        for lasting in (0..single).map(Lasting::Once).chain([Lasting::ForGood]) {
            let (mut command, mut seen) = (fresh(), 0..);
            let faulty = interposed(&mut command, |call| match lasting {
                _ if place_of(call).as_ref() != Some(&place) => Answer::Allow,
                Lasting::Once(nth) if seen.next() != Some(nth) => Answer::Allow,
                _ => Answer::Refuse,
            });
            let gave_up = faulty.code == Some(2) && faulty.stderr.contains("error: ");
            let is_true = score(&faulty).map_or(gave_up, |score| score == 8);
            assert!(is_true, "{lasting:?} at {place:?}: {faulty:#?}");
            let next = run(&mut command);
            assert!(
                score(&next) == Some(8) && next.code == clean.code,
                "after {lasting:?} at {place:?}: {next:#?}"
            );
        }
    }
}

#[test]
#[ignore = "slow"]
fn no_fault_at_any_place_changes_a_score() {
    let (course, done) = (&course(), &mut BTreeSet::new());
    let grade = || course.command(&["grade", "--format=json", "--submission=../class/ada"]);
    let in_report =
        |ran: &Ran| (!ran.stdout.is_empty()).then(|| ran.json()["score"].as_u64().unwrap());
    let mut edits = 0..;
    let mut edit =
        || course.submission("class/ada", &format!("{}// {:?}", forgetful(), edits.next()));
    sweep(done, || (edit(), grade()).1, in_report);

    let unbuilt = || {
        edit();
        for (name, path) in files_in(&course.build.join("dependencies")) {
            if name.ends_with("crates.json") {
                fs::remove_file(path).unwrap();
            }
        }
        grade()
    };
    sweep(done, unbuilt, in_report);

    let class = || {
        let _ = fs::remove_dir_all(course.beside("out"));
        course.command(&["class", "../class", "--out=../out"])
    };
    let gradebook = course.beside("out/gradebook.csv");
    sweep(done, class, |_| gradebook.exists().then(|| rows_of(&gradebook)[1][1].parse().ok())?);
}
