//! A later run into the same results adds to them, and loses no file.

use std::fs;

use pretty_assertions::assert_eq;

use crate::results::*;
use crate::support::*;

/// Ada is right and Bo is wrong in `first`. Cy is right in `late`.
fn two_batches() -> Course {
    let course = Course::new();
    course.submission("first/ada", REFERENCE);
    course.submission("first/bo", &forgetful());
    course.submission("late/cy", REFERENCE);
    write(course.beside("roster.csv"), sheet([""; 3]));
    course
}

const ROSTER: &str = "--roster=../roster.csv";

#[test]
fn a_later_batch_is_added_and_a_student_sent_again_is_regraded() {
    let course = two_batches();
    let out = course.beside("out");
    class(&course, "first", &[]).exits(0);
    let mut before = contents(&out);
    before.retain(|(name, _)| name.contains('/'));
    class(&course, "late", &[]).exits(0);
    assert_eq!(marks(&out), ["ada 10/10", "bo 8/10", "cy 10/10"]);
    assert!(before.iter().all(|file| contents(&out).contains(file)));

    write(course.beside("again/bo.zip"), zip_of(submission_files(REFERENCE)));
    class(&course, "again", &[]).exits(0);
    assert_eq!(marks(&out), ["ada 10/10", "bo 10/10", "cy 10/10"]);
    assert_eq!(read(out.join("answers/bo/01_first/lib.rs")), REFERENCE);
    assert!(!out.join("kept").exists());

    // A clone that failed takes the mark away, but not the only copy of the work.
    fs::create_dir_all(course.beside("empty/ada")).unwrap();
    contains(&class(&course, "empty", &[]).exits(0).stdout, "`kept/1/answers/ada`");
    contains(&marks(&out)[0], "ada /10 No answer was found.");
    assert!(!read(out.join("feedback/ada.txt")).contains("Score"));
    assert_eq!(read(out.join("kept/1/answers/ada/01_first/lib.rs")), REFERENCE);
}

#[test]
fn the_roster_may_come_first_come_later_or_change() {
    let course = two_batches();
    for (first, late) in [(&[ROSTER][..], &[ROSTER][..]), (&[ROSTER], &[]), (&[], &[ROSTER])] {
        let _ = fs::remove_dir_all(course.beside("out"));
        class(&course, "first", first).exits(0);
        class(&course, "late", late).exits(0);
        assert_eq!(marks(&course.beside("out")), ["Ada A 10/10", "Bo B 8/10", "Cy C 10/10"]);
        assert_eq!(read(course.beside("out/import.csv")), sheet(["20.00", "16.00", "20.00"]));
        assert_eq!(files_in(&course.beside("out/feedback")).len(), 3);
    }

    let without_ada = |sheet: String| sheet.replace("Ada A,1,ada", "Di D,4,di");
    write(course.beside("roster.csv"), without_ada(sheet([""; 3])));
    class(&course, "late", &[ROSTER]).exits(0);
    assert_eq!(
        marks(&course.beside("out")),
        [
            "ada 10/10 This matches nobody on the roster.",
            "Bo B 8/10",
            "Cy C 10/10",
            "Di D /10 No submission."
        ]
    );
    assert_eq!(read(course.beside("out/import.csv")), without_ada(sheet(["", "16.00", "20.00"])));
    assert!(!read(course.beside("out/feedback/Di_D_4.txt")).contains("Score"));
}

#[test]
fn one_late_repository_is_matched_as_the_others_were() {
    let course = two_batches();
    for name in ["clones/hw1-ada", "clones/hw1-bo", "one/hw1-cy"] {
        course.submission(name, REFERENCE);
    }
    class(&course, "clones", &[ROSTER]).exits(0);
    class(&course, "one", &[ROSTER]).exits(0);
    assert_eq!(read(course.beside("out/import.csv")), sheet(["20.00"; 3]));
}

#[test]
fn a_mark_from_other_checks_is_flagged_until_it_is_regraded() {
    let course = two_batches();
    class(&course, "first", &[ROSTER]).exits(0);
    course.edit("exercises/01_first/Cargo.toml", "part =", "weight = 2\npart =");
    class(&course, "late", &[]).exits(0);
    let rows = marks(&course.beside("out"));
    contains(&rows[1], "Bo B 8/10 This mark is from a different course.");
    assert_eq!(rows[2], "Cy C 20/20");
    assert_eq!(read(course.beside("out/import.csv")), sheet(["20.00", "16.00", "20.00"]));
    class(&course, "first", &[]).exits(0);
    assert_eq!(marks(&course.beside("out")), ["Ada A 20/20", "Bo B 16/20", "Cy C 20/20"]);
}

#[test]
fn a_row_goes_when_all_of_its_files_are_deleted() {
    let course = two_batches();
    let out = course.beside("out");
    class(&course, "first", &[]).exits(0);
    fs::remove_file(out.join("reports/bo.json")).unwrap();
    class(&course, "late", &[]).refuses("`reports/bo.json` is missing");
    fs::remove_file(out.join("feedback/bo.txt")).unwrap();
    fs::remove_dir_all(out.join("answers/bo")).unwrap();
    class(&course, "late", &[]).exits(0);
    assert_eq!(marks(&out), ["ada 10/10", "cy 10/10"]);
}

#[test]
fn what_a_person_wrote_or_edited_is_kept_and_named() {
    let course = two_batches();
    let out = course.beside("out");
    class(&course, "first", &[ROSTER]).exits(0);
    let staying = [
        "feedback/ta-notes.txt",
        "feedback/Ada_A_1.txt",
        "answers/Bo_B_2/notes.md",
        "starter/01_first/lib.rs",
    ];
    let moving = [
        "import.csv",
        "gradebook.csv",
        "index.html",
        "feedback/Bo_B_2.txt",
        "reports/Ada_A_1.json",
        "answers/Bo_B_2/01_first/lib.rs",
        "answers/Bo_B_2/01_first/idea.rs",
    ];
    let (stay, moved) = (edit_all(&out, &staying), edit_all(&out, &moving));
    course.submission("first/bo", REFERENCE);
    let said = class(&course, "first", &[ROSTER]).exits(0).stdout;
    for (path, text) in staying.iter().zip(&stay) {
        assert_eq!(&read(out.join(path)), text);
        contains(&said, &format!("kept: `{path}`"));
    }
    for (path, text) in moving.iter().zip(&moved) {
        assert_eq!(&read(out.join("kept/1").join(path)), text);
        contains(&said, &format!("`{path}` is now `kept/1/{path}`"));
    }
    assert_eq!(read(out.join("import.csv")), sheet(["20.00", "20.00", ""]));

    let again = edit_all(&out, &["import.csv"]);
    class(&course, "late", &[]).exits(0);
    holds_somewhere(&out, &[stay, moved, again].concat());
}

#[test]
fn an_out_that_is_not_for_these_results_is_refused_and_left_alone() {
    let course = two_batches();
    class(&course, "first", &[]).exits(0);
    write(course.beside("locked/.lock"), "");
    write(course.beside("locked/feedback/mine.txt"), "mine");
    write(course.beside("pid/.lock"), "4711");
    write(course.beside("running/run.json"), "{}");
    write(course.beside("out/late.zip"), zip_of([("cy_3_1_lib.rs", REFERENCE)]));
    std::os::unix::fs::symlink("out", course.beside("link")).unwrap();
    let all = || {
        files_in(&course.beside("")).into_iter().map(|(name, path)| (name, fs::read(path).unwrap()))
    };
    let before: Vec<_> = all().collect();

    for (batch, flag, cause) in [
        ("late", "--exercise=2", "results of other exercises: 01_first"),
        ("late", "--shard=1/2", "results of shard 1/1"),
        ("out/answers", "--out=../out", "may not hold the submissions"),
        ("out/answers", "--out=../link", "may not hold the submissions"),
        ("out/late.zip", "--out=../new/../out", "may not hold the submissions"),
        ("late", "--out=../late", "may not hold the submissions"),
        ("first", "--out=../first/ada/results", "inside a student's submission"),
        ("first", "--out=../first/ada", "holds other files"),
        ("late", "--out=../locked", "holds other files"),
        ("late", "--out=../pid", "holds other files"),
        ("late", "--out=../running", "holds other files"),
    ] {
        class(&course, batch, &[flag]).refuses(cause);
    }
    for (out, cause) in
        [("../locked", "holds other files"), ("../link", "a shard"), ("..", "a shard")]
    {
        course.run(&["merge", "../out", "--out", out]).refuses(cause);
    }
    assert!(all().eq(before));

    for _ in 0..2 {
        class(&course, "first", &["--out=../first/results"]).exits(0);
        assert_eq!(marks(&course.beside("first/results")), ["ada 10/10", "bo 8/10"]);
    }
}

#[test]
fn shards_take_later_batches_and_merge_adds_to_its_results() {
    let course = two_batches();
    let out = course.beside("out");
    let shards = |batch: &str, name: &str| {
        for shard in 1..=2 {
            let flags = [format!("--out=../{name}{shard}"), format!("--shard={shard}/2")];
            class(&course, batch, &[&flags[0], &flags[1], ROSTER]).exits(0);
        }
    };
    let merge = |name: &str| {
        course
            .run(&["merge", &format!("../{name}1"), &format!("../{name}2"), "--out=../out"])
            .exits(0)
    };
    shards("first", "a");
    let mut edits = edit_all(&course.beside("a2"), &["feedback/Bo_B_2.txt"]);
    merge("a");
    assert_eq!(read(out.join("feedback/Bo_B_2.txt")), edits[0]);
    edits.extend(edit_all(&out, &["feedback/ta-notes.txt", "feedback/Ada_A_1.txt", "import.csv"]));

    shards("late", "b");
    merge("b");
    assert_eq!(marks(&out), ["Ada A 10/10", "Bo B 8/10", "Cy C 10/10"]);

    // This name sorts first, so everyone's place in the class changes.
    course.submission("again/aaron", REFERENCE);
    course.submission("again/bo", REFERENCE);
    shards("again", "a");
    merge("a");
    assert_eq!(marks(&out)[1..], ["Ada A 10/10", "Bo B 10/10", "Cy C 10/10"]);
    assert_eq!(read(out.join("import.csv")), sheet(["20.00"; 3]));
    holds_somewhere(&out, &edits);
}

#[test]
fn stored_answers_give_the_score_that_the_student_got() {
    let course = Course::new();
    let ada =
        course.submission("class/ada", "mod Parts { pub mod whole; }\npub use Parts::whole::*;");
    write(ada.join("exercises/01_first/src/Parts/whole.rs"), forgetful());
    write(ada.join("exercises/01_first/src/src/lib.rs"), STARTER);
    write(ada.join(answer_path("02_second")), STARTER);
    course.run(&["class", "../class", "--out=../out"]).exits(0);
    assert_eq!(marks(&course.beside("out")), ["ada 18/30"]);
    let stored = course.beside("out/answers/ada");
    assert_eq!(scores(&course.grade_submission(&stored, &["--format=json"]).json()), [8, 0, 10]);
    assert_eq!(scores(&course.grade_submission(&stored, &["1", "--format=json"]).json()), [8]);
}
