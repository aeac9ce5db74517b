//! Marks given by hand, in the sheet of adjustments and in the platform's own.

use pretty_assertions::assert_eq;

use crate::results::*;
use crate::support::*;

const BOTH: [&str; 2] = ["--roster=../roster.csv", "--adjustments=../hand.csv"];

/// Ada earns 10 and Bo 8. Cy sends nothing.
fn course() -> Course {
    let course = Course::new();
    course.submission("class/ada", REFERENCE);
    course.submission("class/bo", &forgetful());
    write(course.beside("roster.csv"), sheet([""; 3]));
    course
}

fn adjust(course: &Course, sheet: impl AsRef<[u8]>) -> Ran {
    write(course.beside("hand.csv"), sheet);
    class(course, "class", &BOTH)
}

#[test]
fn the_sheet_reads_the_same_however_it_was_saved() {
    let course = course();
    for saved in [
        "student,exercise,score,due,partner,comment\nbo,01_first,9.5,,,\ncy,,,,bo,\n",
        "\u{feff}sep=;\r\nWeek 1;;\r\n\r\nPartner; STUDENT ;Score;Exercise;Private\r\n;2.0;9,5;1;x\r\n;;;;\r\nB, Bo;3;;;\r\nTotal;;9,5;;",
        "student\tscore\tpartner\rada\r\"bo b\"\t9.50\rCy C\t\tBO\rbo\t9.5",
    ] {
        adjust(&course, saved).exits(0);
        assert_eq!(
            marks(&course.beside("out")),
            ["Ada A 10/10", "Bo B 9.5/10", "Cy C 9.5/10"],
            "{saved}"
        );
    }
}

#[test]
fn a_row_that_could_be_misread_is_refused_and_nothing_changes() {
    let course = course();
    write(course.beside("roster.csv"), sheet([""; 3]) + "Cy C,4,cyc,One,\n");
    adjust(&course, "student,score\n").exits(0);
    let before = contents(&course.beside("out"));
    for (sheet, cause) in [
        ("student,score\nzed,1\nyan,1", "line 2: `zed` matches nobody\nline 3: `yan`"),
        ("student,score\r\n\r\nCy C,1", "line 3: `Cy C` may be Cy C (3) or Cy C (4)"),
        ("student,partner\ncy,zed", "`zed` matches nobody"),
        ("student,partner\nada,bo\nbo,ada", "lead in a circle"),
        ("student,score\nada,1\n1,2", "another score"),
        ("student,score\nada,11", "from 0 to 10"),
        ("student,score\nada,+2", "`+2` is not a number"),
        ("student,score\nada,50%", "`50%` is not a number"),
        ("student,score\nada,9,5", "under no heading"),
        ("student,score\n,3", "names no student"),
        ("student,scroe,comment\nada,3,", "`scroe` should be `score`"),
        ("student,Mark,comment\nada,3,", "`Mark` should be `score`"),
        ("name,score\nada,3", "no column is headed `student`"),
        ("student,exercise,score\nada,2,3", "02_second is not in this assignment"),
        ("student,due\nada,2027-02-04", "needs `--assignment`"),
    ] {
        adjust(&course, sheet).refuses(cause);
    }
    adjust(&course, b"student,score\nZo\xeb,1").refuses("CSV UTF-8");
    assert_eq!(contents(&course.beside("out")), before);
}

#[test]
fn adjustments_outlive_regrades_and_shards_and_each_change_is_told() {
    let course = course();
    let out = course.beside("out");
    let sheet = "student,score,partner,comment\nada,7,,Seen with you\ncy,,bo,\n";
    assert!(!adjust(&course, sheet).exits(0).stdout.contains("changed"));
    contains(&feedback(&out, "Ada_A_1"), "From your teacher: Seen with you");
    contains(
        &feedback(&out, "Ada_A_1"),
        "The checks gave 10. The assignment was marked by hand: 7. Score 7/10",
    );
    for shard in ["1", "2"] {
        let flags = [&format!("--out=../{shard}"), &format!("--shard={shard}/2"), BOTH[0], BOTH[1]];
        class(&course, "class", &flags).exits(0);
    }
    course.run(&["merge", "../1", "../2", "--out=../merged"]).exits(0);
    assert_eq!(contents(&course.beside("merged")), contents(&out));

    course.submission("class/bo", REFERENCE);
    write(course.beside("hand.csv"), sheet.replace('7', "6"));
    contains(
        &class(&course, "class", &[]).exits(0).stdout,
        "changed: Ada A: 7 → 6 (by hand: 6 in all)",
    );
    std::fs::remove_file(course.beside("hand.csv")).unwrap();
    class(&course, "class", &[]).exits(0);
    assert_eq!(marks(&out), ["Ada A 6/10", "Bo B 10/10", "Cy C 10/10"]);
    let changes = rows_of(&out.join("changes.csv"));
    assert_eq!(changes[2], ["1", "Bo B", "8", "10", "a new submission; 01_first::finishes 0 → 2"]);
    assert_eq!(changes.len(), 4);
}

#[test]
fn a_grade_that_a_person_gave_is_kept_and_one_of_ours_is_replaced() {
    let course = course();
    let (out, import) = (course.beside("out"), course.beside("out/import.csv"));
    class(&course, "class", &BOTH[..1]).exits(0);
    // Exported again after the import, and after Ada's grade was changed in the platform.
    write(course.beside("roster.csv"), sheet(["19", "16", ""]));
    course.submission("class/bo", REFERENCE);
    class(&course, "class", &BOTH[..1]).exits(0);
    assert_eq!(read(&import), sheet(["19", "20.00", ""]));
    contains(&marks(&out)[0], "the grade 19, which is not from here. It is kept in place of 20");

    write(&import, sheet(["19", "12.5", ""]));
    course.submission("late/cy", REFERENCE);
    for _ in 0..2 {
        class(&course, "late", &[]).exits(0);
        assert_eq!(read(&import), sheet(["19", "\"12.5\"", "20.00"]));
        contains(&marks(&out)[1], "the grade 12.5");
    }
    adjust(&course, "student,score\nada,9\nbo,5\n").exits(0);
    assert_eq!(read(&import), sheet(["18.00", "10.00", "20.00"]));
    assert_eq!(marks(&out), ["Ada A 9/10", "Bo B 5/10", "Cy C 10/10"]);
}
