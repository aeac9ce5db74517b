//! `collect`, on repositories that are folders beside the course.

use std::fs;
use std::path::PathBuf;

use pretty_assertions::assert_eq;

use crate::results::*;
use crate::support::*;

const START: &str = "2020-01-20T12:00:00+01:00";
const IN_TIME: &str = "2020-02-01T23:59:00+01:00";
const A_SECOND_LATE: &str = "2020-02-01T22:59:01Z";

/// Each of the students has a repository with the starter in it. `policy` ends the assignment's file.
fn course_with(students: &[&str], policy: &str) -> Course {
    let course = Course::new();
    write(
        course.root.join("assignments/one.toml"),
        format!("exercises = ['1']\ndue = {IN_TIME}\n{policy}"),
    );
    for student in students {
        push(&course, student, STARTER, START);
    }
    let lines = students.iter().map(|student| format!("{student} ../repositories/{student}\n"));
    write(course.beside("list.txt"), String::from_iter(lines));
    course
}

fn repository_of(course: &Course, student: &str) -> PathBuf {
    course.beside("repositories").join(student)
}

fn push(course: &Course, student: &str, answer: &str, time: &str) -> String {
    write(repository_of(course, student).join(answer_path("01_first")), answer);
    commit(&repository_of(course, student), time)
}

fn collect(course: &Course, flags: &[&str]) -> Ran {
    run(course
        .command(&["collect", "../list.txt", "--out=../clones", "--assignment=one"])
        .args(flags))
}

fn grade(course: &Course, flags: &[&str]) -> Vec<String> {
    run(course.command(&["class", "../clones", "--out=../out", "--assignment=one"]).args(flags))
        .exits(0);
    marks(&course.beside("out"))
}

#[test]
fn with_no_late_policy_the_last_commit_in_time_counts() {
    let course = course_with(&["ada", "bo", "José García"], "");
    let in_time = push(&course, "ada", &forgetful(), IN_TIME);
    push(&course, "ada", REFERENCE, A_SECOND_LATE);
    push(&course, "bo", REFERENCE, "2020-02-03T10:00:00+01:00");
    push(&course, "José García", REFERENCE, IN_TIME);
    contains(&collect(&course, &[]).exits(0).stdout, &format!("ada: {}", &in_time[..12]));
    assert_eq!(
        grade(&course, &[]),
        [
            "ada 8/10 Changes from 2020-02-01 23:59:01 +01:00 on came too late to be taken.",
            "bo 0/10 Changes from 2020-02-03 10:00 +01:00 on came too late to be taken.",
            "José García 10/10",
        ]
    );
    let out = course.beside("out");
    assert_eq!(
        columns(&out, &["commit", "submitted"])[0],
        format!("{in_time}|2020-02-01 23:59 +01:00")
    );
    contains(&feedback(&out, "bo"), "came too late to be graded");

    write(course.beside("hand.csv"), "student,due\nbo,2020-02-03\n");
    let adjustments = ["--adjustments=../hand.csv"];
    contains(
        &grade(&course, &adjustments)[1],
        "bo /10 Held back: The deadline now allows a later commit",
    );
    collect(&course, &adjustments).exits(0);
    assert_eq!(grade(&course, &adjustments)[1], "bo 10/10");
    course
        .run(&["class", "../clones", "--out=../other"])
        .refuses("collected for `--assignment one`");
}

#[test]
fn lateness_is_that_of_the_last_change_to_the_assignments_answers() {
    let course = course_with(&["ada", "bo", "cy", "di", "ed"], "late_percent_per_day = 25");
    push(&course, "ada", REFERENCE, IN_TIME);
    write(repository_of(&course, "ada").join(answer_path("02_second")), REFERENCE);
    write(repository_of(&course, "ada").join("exercises/01_first/src/notes.md"), "");
    commit(&repository_of(&course, "ada"), "2020-02-03T12:00:00+01:00");
    push(&course, "bo", REFERENCE, A_SECOND_LATE);
    // A tidy-up that could earn nothing takes nothing away.
    push(&course, "cy", &forgetful(), IN_TIME);
    push(&course, "cy", REFERENCE, "2020-02-05T00:00:00+01:00");
    write(repository_of(&course, "di").join("lib.rs"), REFERENCE);
    write(repository_of(&course, "di").join(".gitattributes"), "*.rs export-ignore");
    commit(&repository_of(&course, "di"), "2020-02-03T12:00:00+01:00");
    // An update has brought a mended starter.
    push(&course, "ed", "// The earlier starter.", START);
    push(&course, "ed", STARTER, A_SECOND_LATE);
    collect(&course, &[]).exits(0);
    grade(&course, &[]);
    assert_eq!(
        columns(&course.beside("out"), &["score", "late", "penalty"]),
        ["10||0", "7.5|late|2.5", "8||0", "5|late|5", "0||0"]
    );

    write(course.beside("hand.csv"), "student,due,partner\ned,2020-02-02,bo\n");
    let rows = grade(&course, &["--adjustments=../hand.csv"]);
    assert_eq!([&rows[1], &rows[4]], ["bo 10/10", "ed 10/10"]);
}

#[test]
fn an_extension_reaches_the_repository_that_partners_share_however_they_are_named() {
    let course = course_with(&["ada", "sum"], "");
    for student in ["ada", "sum"] {
        push(&course, student, REFERENCE, "2020-02-03T10:00:00+01:00");
    }
    let list = "name,url\nada,../repositories/ada\nsum,../repositories/sum\nTotal,2\n";
    write(course.beside("list.txt"), list);
    write(course.beside("roster.csv"), "Name,Login\nAda A,ada\nBo B,bo\nCy C,cy\nSum S,sum\n");
    let sheet =
        "student,due,partner,score\nCy C,2020-02-03\ncy,,bo\nBO,,ada\nsum,2020-02-03\nTotal,,,0\n";
    write(course.beside("hand.csv"), sheet);
    let flags = ["--adjustments=../hand.csv", "--roster=../roster.csv"];
    collect(&course, &flags).exits(0);
    assert_eq!(grade(&course, &flags), ["Ada A 10/10", "Bo B 10/10", "Cy C 10/10", "Sum S 10/10"]);
}

#[test]
fn a_penalty_is_told_without_the_errors_of_floating_point() {
    let course = course_with(&["ada"], "late_percent_per_day = 3.3");
    push(&course, "ada", REFERENCE, "2020-02-04T10:00:00+01:00");
    collect(&course, &[]).exits(0);
    assert_eq!(grade(&course, &[]), ["ada 9.01/10"]);
    contains(&feedback(&course.beside("out"), "ada"), "9.9%: 0.99.");
}

#[test]
fn a_second_fetch_is_fresh_and_a_failed_one_is_never_graded() {
    let course = course_with(&["ada", "bo"], "");
    push(&course, "ada", &forgetful(), START);
    push(&course, "bo", REFERENCE, START);
    collect(&course, &[]).exits(0);
    assert_eq!(grade(&course, &[]), ["ada 8/10", "bo 10/10"]);

    push(&course, "ada", REFERENCE, IN_TIME);
    fs::rename(repository_of(&course, "bo"), course.beside("moved")).unwrap();
    write(course.beside("clones/ada/notes.txt"), "mine");
    contains(&collect(&course, &[]).exits(1).stdout, "failed: bo: ");
    let rows = grade(&course, &[]);
    contains(
        &rows[0],
        "ada 10/10 The last change is dated 2020-02-01 23:59 +01:00, and had not been pushed by",
    );
    contains(&rows[1], "bo /10 `collect`: ");
    assert!(!feedback(&course.beside("out"), "bo").contains("Score"));
    assert_eq!(read(course.beside("clones/ada/notes.txt")), "mine");

    fs::rename(course.beside("moved"), repository_of(&course, "bo")).unwrap();
    collect(&course, &[]).exits(0);
    assert_eq!(grade(&course, &[])[1], "bo 10/10");
    git(&repository_of(&course, "bo"), START, &["reset", "-q", "--hard", "HEAD~"]);
    contains(&collect(&course, &[]).exits(0).stdout, "history was rewritten");
}

#[test]
fn work_on_another_branch_holds_the_grade_back_until_that_is_listed() {
    let course = course_with(&["ada", "bo"], "");
    let ada = repository_of(&course, "ada");
    git(&ada, START, &["switch", "-qc", "work"]);
    push(&course, "ada", REFERENCE, IN_TIME);
    git(&ada, START, &["switch", "-q", "main"]);
    fs::remove_dir_all(repository_of(&course, "bo").join(".git")).unwrap();
    git(&repository_of(&course, "bo"), START, &["init", "-q"]);
    collect(&course, &[]).exits(0);
    let rows = grade(&course, &[]);
    contains(&rows[0], "ada /10 Not used in any answer: `the branch work`. Held back");
    contains(&rows[1], "bo /10 The repository is empty.");

    write(course.beside("list.txt"), "\u{feff}Name;URL\r\nada;../repositories/ada#work\r\n");
    collect(&course, &[]).exits(0);
    assert_eq!(grade(&course, &[])[0], "ada 10/10");
}

#[test]
fn a_bad_list_assignment_or_folder_is_refused_with_its_cause() {
    let course = course_with(&["ada"], "");
    write(course.beside("hand.csv"), "student,due\nzed,2020-02-03\n");
    collect(&course, &["--adjustments=../hand.csv"]).refuses("line 2: `zed` matches nobody");
    write(course.beside("clones/mine.txt"), "mine");
    collect(&course, &[]).refuses("did not write");
    for (list, cause) in [
        ("# nobody\n", "lists no repository"),
        ("ada ../a\nbo\n", "line 2: `bo` has no repository"),
        ("ada ../a\nADA ../b\n", "line 2: `ADA` is listed twice"),
    ] {
        write(course.beside("list.txt"), list);
        collect(&course, &[]).refuses(cause);
    }
    for (assignment, cause) in [
        ("exercises = []", "`exercises` must name some"),
        ("exercises = ['frist']", "did you mean `01_first`"),
        ("exercises = [1]\ndeu = 1", "unknown field `deu`"),
        ("exercises = [1]\ndue = 2020-02-01T23:59:00", "the offset from UTC"),
        ("exercises = [1]\nlate_percent_per_day = 10", "needs `due`"),
        ("exercises = [1]\ndue = '2020-02-01 23:59Z'\nlate_percent_per_day = -1", "from 0 to 100"),
    ] {
        write(course.root.join("assignments/one.toml"), assignment);
        collect(&course, &[]).refuses(cause);
    }
    course.run(&["grade", "--assignment=won"]).refuses("did you mean `one`");
}
