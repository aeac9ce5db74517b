//! Results that the first release wrote open whole.
//!
//! `fixture/released` is its output for the first exercise and [`sheet`], whole and
//! in two shards. Ada sent the reference, Bo forgot the wake, and Cy sent nothing.
//! The shards' own sheets are left out, since nothing reads them.

use pretty_assertions::assert_eq;

use crate::results::*;
use crate::support::*;

fn course_with_released_results() -> Course {
    let course = Course::new();
    copy(&repository().join("grader/tests/fixture/released"), &course.beside(""));
    course
}

#[test]
fn a_later_batch_and_a_regrade_lose_nothing() {
    let course = course_with_released_results();
    let out = course.beside("out");
    let edits = edit_all(&out, &["feedback/Bo_B_2.txt", "feedback/ta-notes.txt", "import.csv"]);
    let before = contents(&out);
    course.submission("late/cy", REFERENCE);
    class(&course, "late", &[]).exits(0);
    contains(&marks(&out)[1], "Bo B 8/10 This mark is from a different grader.");
    assert_eq!(read(out.join("import.csv")), sheet(["20.00", "16.00", "20.00"]));
    assert_eq!(read(out.join("feedback/Bo_B_2.txt")), edits[0]);
    holds_somewhere(&out, &before.into_iter().map(|(_, text)| text).collect::<Vec<_>>());

    course.submission("first/ada", REFERENCE);
    course.submission("first/bo", &forgetful());
    class(&course, "first", &[]).exits(0);
    assert_eq!(marks(&out), ["Ada A 10/10", "Bo B 8/10", "Cy C 10/10"]);
    assert_eq!(files_in(&out.join("reports")).len(), 3);
    holds_somewhere(&out, &edits);
    assert!(files_in(&out.join("kept")).iter().all(|(name, _)| !name.contains("Ada_A_1.txt")));
    let stored = course.grade_submission(&out.join("answers/Bo_B_2"), &["1", "--format=json"]);
    assert_eq!(scores(&stored.json()), [8]);
}

#[test]
fn shards_merge_into_what_the_first_release_gave() {
    let course = course_with_released_results();
    let (released, merged) = (course.beside("out"), course.beside("merged"));
    let edits = edit_all(&course.beside("2"), &["feedback/Bo_B_2.txt"]);
    course.run(&["merge", "../1", "../2", "--out=../merged"]).exits(0);
    for name in ["gradebook.csv", "import.csv", "feedback/Ada_A_1.txt", "reports/Cy_C_3.json"] {
        assert_eq!(
            read(merged.join(name)).trim_start_matches('\u{feff}'),
            read(released.join(name))
        );
    }
    assert_eq!(read(merged.join("feedback/Bo_B_2.txt")), edits[0]);

    course.run(&["merge", "../1", "../2", "--out=../out"]).exits(0);
    assert_eq!(marks(&released), marks(&merged));
    course.run(&["term", "../out", "../merged", "--out=../term.csv"]).exits(0);
    assert_eq!(rows_of(&course.beside("term.csv"))[2], ["Bo B", "16", "20", "8", "8"]);
    course.submission("again/bo", REFERENCE);
    let said = class(&course, "again", &["--out=../merged"]).exits(0).stdout;
    contains(&said, "changed: Bo B: 8 → 10 (01_first::finishes 0 → 2)");
    holds_somewhere(&merged, &edits);
}
