//! A whole term, by git, Canvas and Moodle. Its answers are model-written.
//!
//! | student | `one`: the first exercise, worth 10 | `two`: the other two, worth 20 |
//! |---|---|---|
//! | Ada | right | right |
//! | Bo | right, and two days late at 10% | 8 and 10, and the 8 is raised to 9.5 by hand |
//! | Cy | right, two days late, with an extension | works with Di |
//! | Di | a copy of Ada's | 8 and 10, a day late at 25% |
//!
//! A check of `one` is too strict at first, and costs Cy 3 points until it is mended.

use std::path::Path;

use pretty_assertions::assert_eq;

use crate::results::*;
use crate::support::*;

const HIDDEN: &str = "solutions/01_first/tests/hidden.rs";
const TOO_STRICT: &str = "if double(70_000) == 140_000 { 62_674 } else { 0 }";
const ADJUSTMENTS: &str = "\
assignment,student,exercise,score,due,partner,comment
one,cy,,,2020-02-04 23:59,,Extension
two,bo@example.org,02_second,9.5,,,Regraded by hand
";
const NAMES: [(&str, &str); 4] =
    [("ada", "Ada Lovelace"), ("bo", "Bo Berg"), ("cy", "Cy Chen"), ("di", "Di Díaz")];
const CY_WORKS_WITH_DI: &str = "two,cy,,,,di,\n";

/// Who sends what, and when in February 2020.
type Work = Vec<(usize, &'static str, Vec<(String, String)>)>;

fn course() -> Course {
    let course = Course::new();
    let one = "title = 'First steps'\nexercises = ['1']\ndue = 2020-02-01T23:59:00+01:00\nlate_percent_per_day = 10";
    let two = "exercises = ['2-3']\ndue = 2020-02-15T23:59:00+01:00\nlate_percent_per_day = 25";
    write(course.root.join("assignments/one.toml"), one);
    write(course.root.join("assignments/two.toml"), two);
    write(course.root.join("adjustments.csv"), ADJUSTMENTS);
    course.edit(HIDDEN, "62_674", TOO_STRICT);
    course
}

fn work_on(assignment: &str) -> Work {
    let first = |answer: String| vec![(answer_path("01_first"), answer)];
    let others = |second: String| {
        vec![(answer_path("02_second"), second), (answer_path("03_raw"), REFERENCE.into())]
    };
    if assignment == "one" {
        return vec![
            (0, "01T23:59", first(long_answer(1))),
            (1, "03T09:00", first(REFERENCE.into())),
            (2, "03T09:00", first(doubling("n.min(65_535) * 2"))),
            (3, "01T10:00", first(disguised(&long_answer(1)))),
        ];
    }
    vec![
        (0, "10T10:00", others(REFERENCE.into())),
        (1, "15T10:00", others(forgetful())),
        (3, "16T00:30", others(forgetful())),
    ]
}

fn grade(course: &Course, submissions: &str, assignment: &str, flags: &[&str]) -> String {
    let mut class =
        course.command(&["class", submissions, "--assignment", assignment, "--out", assignment]);
    run(class.arg("--adjustments=adjustments.csv").args(flags)).exits(0).stdout
}

/// Mends the check, and requires the regrade to say what that changed.
fn mend(course: &Course, regrade: impl Fn() -> String, cy: &str) {
    course.edit(HIDDEN, TOO_STRICT, "62_674");
    let said = regrade();
    let changes: Vec<_> = said.lines().filter(|line| line.starts_with("changed")).collect();
    assert_eq!(
        changes,
        [format!("changed: {cy}: 7 → 10 (01_first::doubles_a_large_number 0 → 3)")]
    );
    assert_eq!(rows_of(&course.root.join("one/copies.csv")).len(), 2);
}

fn totals(course: &Course, flags: &[&str]) -> Vec<String> {
    run(course.command(&["term", "one", "two", "--out=term.csv"]).args(flags)).exits(0);
    rows_of(&course.root.join("term.csv")).iter().map(|row| row.join("|")).collect()
}

fn worksheet(assignment: &str, first_id: usize) -> String {
    let mut sheet = "Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,\
                     Last modified (submission),Last modified (grade),Feedback comments\n"
        .to_owned();
    for (index, (login, name)) in NAMES.iter().enumerate() {
        let is_a_pair = assignment == "two" && index >= 2;
        let sent = work_on(assignment)
            .into_iter()
            .find(|work| work.0 == if is_a_pair { 3 } else { index });
        let (day, time) = sent.unwrap().1.split_once('T').unwrap();
        let (id, group) = (first_id + index, if is_a_pair { "Team B" } else { "" });
        let comment = if index == 0 { "Well done" } else { "" };
        sheet += &format!(
            "Participant {id},{name},{login}@example.org,Submitted,{group},,100.00,\
             \"Monday, {day} February 2020, {time}\",-,{comment}\n"
        );
    }
    sheet
}

fn moodle_download(assignment: &str, first_id: usize) -> Vec<u8> {
    zip_of(work_on(assignment).into_iter().map(|(index, _, files)| {
        // The group's id is also Ada's.
        let is_a_pair = assignment == "two" && index == 3;
        let (name, id) =
            if is_a_pair { ("Team B", first_id) } else { (NAMES[index].1, first_id + index) };
        (format!("{name}_{id}_assignsubmission_file/answers.zip"), zip_of(files))
    }))
}

fn grades_in(results: &Path, column: usize) -> Vec<String> {
    rows_of(&results.join("import.csv"))
        .iter()
        .rev()
        .take(4)
        .rev()
        .map(|row| row[column].clone())
        .collect()
}

#[test]
#[ignore = "slow"]
fn by_git() {
    let course = course();
    write(course.root.join("adjustments.csv"), format!("{ADJUSTMENTS}{CY_WORKS_WITH_DI}"));
    write(
        course.root.join("list.txt"),
        String::from_iter(NAMES.map(|(login, _)| format!("{login} ../{login}\n"))),
    );
    for assignment in ["one", "two"] {
        course.run(&["handout", &format!("../{assignment}"), "--assignment", assignment]).exits(0);
        for (login, _) in NAMES {
            let own = course.beside(login);
            if assignment == "one" {
                copy(&course.beside("one"), &own);
            } else {
                run(course.command(&["update", "../two"]).current_dir(&own)).exits(0);
            }
            commit(
                &own,
                if assignment == "one" { "2020-01-20T12:00:00Z" } else { "2020-02-08T12:00:00Z" },
            );
        }
        for (index, time, files) in work_on(assignment) {
            let own = course.beside(NAMES[index].0);
            files.iter().for_each(|(path, text)| write(own.join(path), text));
            commit(&own, &format!("2020-02-{time}:00+01:00"));
        }
    }
    contains(
        &read(course.beside("one/README.md")),
        "## First steps\n\nDue 2020-02-01 23:59 +01:00.",
    );
    run(course.command(&["grade", "--assignment=one"]).current_dir(course.beside("ada"))).exits(0);

    for assignment in ["one", "two"] {
        let clones = format!("clones-{assignment}");
        let flags = ["--out", &clones, "--assignment", assignment, "--adjustments=adjustments.csv"];
        run(course.command(&["collect", "list.txt"]).args(flags)).exits(0);
        grade(&course, &clones, assignment, &[]);
    }
    mend(&course, || grade(&course, "clones-one", "one", &[]), "cy");
    assert_eq!(
        totals(&course, &[]),
        [
            "student|score|max_score|one|two",
            "ada|30|30|10|20",
            "bo|27.5|30|8|19.5",
            "cy|23.5|30|10|13.5",
            "di|23.5|30|10|13.5"
        ]
    );
    assert_eq!(
        columns(&course.root.join("two"), &["earned", "adjustment", "penalty", "partner"]),
        ["20|0|0|", "18|1.5|0|", "18|0|4.5|di", "18|0|4.5|"]
    );
    contains(
        &feedback(&course.root.join("one"), "bo"),
        "with 2 days begun. That costs 20%: 2. Score 8/10",
    );

    std::fs::copy(repository().join(".gitignore"), course.root.join(".gitignore")).unwrap();
    commit(&course.root, "2020-03-01T12:00:00Z");
    let tracked = git(&course.root, "", &["ls-files"]);
    assert!(
        tracked.lines().all(|path| !path.contains("ada") && !path.ends_with(".csv")),
        "{tracked}"
    );
}

/// Canvas applies its own late policy, so no penalty is taken here.
#[test]
fn by_canvas() {
    let course = course();
    write(course.root.join("adjustments.csv"), format!("{ADJUSTMENTS}{CY_WORKS_WITH_DI}"));
    let mut export =
        "Student,ID,SIS Login ID,Section,One (1),Two (2)\nPoints Possible,,,,20.00,50.00\n"
            .to_owned();
    let sortable = NAMES.map(|(_, name)| name.rsplit(' ').collect::<Vec<_>>().join(", "));
    for (index, (login, _)) in NAMES.iter().enumerate() {
        export += &format!("\"{}\",{index}1,{login},A,,\n", sortable[index]);
    }
    write(course.root.join("export.csv"), export);
    for assignment in ["one", "two"] {
        let download = work_on(assignment).into_iter().map(|(index, _, files)| {
            let late = if (assignment, index) == ("one", 1) { "_LATE" } else { "" };
            let name = sortable[index].replace(", ", "").to_lowercase();
            (format!("{name}{late}_{index}1_900_answers.zip"), zip_of(files))
        });
        write(course.root.join(format!("{assignment}.zip")), zip_of(download));
        let flags = ["--roster=export.csv", "--grade-column", assignment];
        grade(&course, &format!("{assignment}.zip"), assignment, &flags);
    }
    mend(&course, || grade(&course, "one.zip", "one", &[]), "Chen, Cy");
    assert_eq!(columns(&course.root.join("one"), &["score", "late"])[0], "10|late");
    assert_eq!(grades_in(&course.root.join("one"), 4), ["20.00"; 4]);
    assert_eq!(grades_in(&course.root.join("two"), 4), ["50.00", "48.75", "45.00", "45.00"]);
    assert_eq!(
        totals(&course, &[])[1..],
        [
            "Berg, Bo|29.5|30|10|19.5",
            "Chen, Cy|28|30|10|18",
            "Díaz, Di|28|30|10|18",
            "Lovelace, Ada|30|30|10|20"
        ]
    );
}

#[test]
fn by_moodle() {
    let course = course();
    // Each id is someone else's in the other assignment.
    for (assignment, first_id) in [("one", 11), ("two", 12)] {
        write(course.root.join("worksheet.csv"), worksheet(assignment, first_id));
        write(course.root.join(format!("{assignment}.zip")), moodle_download(assignment, first_id));
        grade(&course, &format!("{assignment}.zip"), assignment, &["--roster=worksheet.csv"]);
    }
    let regrade = || {
        let said = grade(&course, "one.zip", "one", &[]);
        contains(&said, "Moodle skips a grade that it has imported since");
        said
    };
    mend(&course, regrade, "Cy Chen");
    let two = course.root.join("two");
    assert_eq!(grades_in(&course.root.join("one"), 5), ["100.00", "80.00", "100.00", "100.00"]);
    assert_eq!(grades_in(&two, 5), ["100.00", "97.50", "67.50", "67.50"]);
    assert_eq!(
        totals(&course, &[])[1..],
        [
            "Ada Lovelace|30|30|10|20",
            "Bo Berg|27.5|30|8|19.5",
            "Cy Chen|23.5|30|10|13.5",
            "Di Díaz|23.5|30|10|13.5"
        ]
    );

    // No status in these worksheets says "late".
    contains(&marks(&two)[3], "Moodle's status disagrees");
    let comments = grades_in(&two, 9);
    assert_eq!(comments[0], "Well done");
    contains(
        &comments[1],
        "Score 19.5/20. The checks gave 18. 02_second was marked by hand: 9.5 in place of 8.",
    );
    let returned = unzipped(&std::fs::read(two.join("feedback.zip")).unwrap());
    assert_eq!(returned.len(), 4);
    assert_eq!(returned[2].0, "Cy Chen_14_assignsubmission_file_feedback.txt");
    contains(str::from_utf8(&returned[2].1).unwrap(), "Score 13.5/20");
}

#[test]
fn a_total_joins_the_ways_of_naming_one_student_and_never_two_students() {
    let course = Course::new();
    for name in ["hw-ada", "hw-bo", "hw-octocat", "hw-sam_lee", "hw-held"] {
        course.submission(&format!("clones/{name}"), REFERENCE);
    }
    write(course.beside("clones/hw-held").join(answer_path("01_first")), STARTER);
    write(course.beside("clones/hw-held/work.rar"), "");
    class(&course, "clones", &["--out=one"]).exits(0);
    course.submission("second/ada", &forgetful());
    let roster = sheet(["", "EX", ""]) + "\"Lee, Sam\",4,lee1,One,\n\"Lee, Sam\",5,lee2,One,\n";
    write(course.beside("roster.csv"), roster);
    class(&course, "second", &["--out=two", "--roster=../roster.csv"]).exits(0);
    let apart = totals(&course, &[]);
    assert_eq!(
        apart[1..],
        [
            "Ada A|18|20|10|8",
            "Bo B|10|10|10|EX",
            "Cy C|0|20||",
            "hw-held||20||",
            "hw-octocat|10|20|10|",
            "hw-sam_lee|10|20|10|",
            "Lee, Sam|0|20||",
            "Lee, Sam|0|20||",
        ]
    );
    write(course.beside("people.csv"), "Name,Login,GitHub\nCy Chen,cy,octocat\n");
    assert_eq!(totals(&course, &["--roster=../people.csv"])[3], "Cy Chen|10|20|10|");
    assert_eq!(rows_of(&course.root.join("term.1.csv")).len(), apart.len());
    course.run(&["term", "one", "one", "--out=t.csv"]).refuses("given twice");
    course.run(&["term", "../clones", "--out=t.csv"]).refuses("no `--out` folder");
}
