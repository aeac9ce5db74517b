//! Copies are found however they are disguised, and nothing else is.

use pretty_assertions::assert_eq;
use wakelab::Sources;
use wakelab::copies::{Finder, Known, Original};

use crate::results::*;
use crate::support::*;

#[test]
fn a_class_shows_its_copies_and_no_mark_changes() {
    let course = Course::new();
    write(course.root.join("solutions/01_first/alternatives/long.rs"), long_answer(1));
    let lesson = course.root.join("exercises/01_first/README.md");
    write(&lesson, format!("{}\n```rust\n{}```\n", read(&lesson), long_answer(2)));
    for (student, answer) in [
        ("ada", long_answer(3)),
        ("bo", disguised(&long_answer(3))),
        ("cy", disguised(&long_answer(1))),
        ("honest", long_answer(4)),
        ("partner of honest", long_answer(4)),
        ("reader 1", long_answer(2)),
        ("reader 2", long_answer(2)),
        ("short 1", REFERENCE.into()),
        ("short 2", REFERENCE.into()),
    ] {
        course.submission(&format!("class/{student}"), &answer);
    }
    write(course.beside("hand.csv"), "student,partner\npartner of honest,honest\n");
    contains(
        &class(&course, "class", &["--adjustments=../hand.csv"]).exits(0).stdout,
        "copies: 2 pairs",
    );
    let out = course.beside("out");
    assert_eq!(
        rows_of(&out.join("copies.csv"))[1..],
        [["01_first", "bo", "ada", "100"], ["01_first", "cy", "the alternative long.rs", "100"]]
    );
    assert_eq!(columns(&out, &["score"]), ["10"; 9]);
    contains(&read(out.join("index.html")), "2 pairs among 9 answers, 4 too short to tell");
    assert!(!feedback(&out, "bo").contains("ada"));
}

#[test]
fn each_member_of_a_large_ring_is_found_and_nobody_outside_it() {
    let finder =
        Finder::new(&Known { starter: Sources::of_lib(STARTER.into()), ..Known::default() });
    let padding = "fn spare(all: &[u8]) -> usize { all.iter().rev().skip(2).count() }".repeat(50);
    let answer_of = |student: u64| match student % 2 {
        0 => disguised(&long_answer(0)) + &padding[..student as usize % 3 * (padding.len() / 2)],
        _ => long_answer(student),
    };
    let prints: Vec<_> = (0..300).map(|s| finder.print(&Sources::of_lib(answer_of(s)))).collect();
    let mut found = [false; 300];
    for pair in finder.pairs(&prints, |_, _| false) {
        let Original::Classmate(other) = pair.original else { panic!("nothing is public") };
        (found[pair.answer], found[other]) = (true, true);
    }
    assert_eq!(found, std::array::from_fn(|student| student % 2 == 0));
}

#[test]
fn no_text_is_too_odd_to_compare() {
    let finder = Finder::new(&Known::default());
    let pieces = [
        "fn", "f", "use", "#", "[", "]", "{", "}", "(", ")", "::", ":", ",", ";", "!", "\"",
        "impl", "for",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let random =
        (0..500).map(|_| (0..200).map(|_| rng.choice(pieces).unwrap().to_owned() + " ").collect());
    let repeated = ["fn f(){", "#[test]", "use ", "r#\"", "a:b,"].map(|piece| piece.repeat(50_000));
    for text in random.chain(repeated) {
        let prints = [(); 2].map(|()| finder.print(&Sources::of_lib(text.clone())));
        let pairs = finder.pairs(&prints, |_, _| false);
        assert_eq!(pairs.is_empty(), prints[0].is_too_short_to_tell());
    }
}
