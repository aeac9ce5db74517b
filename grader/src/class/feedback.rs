//! `feedback/STUDENT.txt`: what is safe to hand back.

use std::path::Path;

use super::mark::ExerciseMark;
use super::record::Record;
use super::row::{Row, Standing};
use super::run::Run;
use crate::assignment::written;
use crate::error::Result;
use crate::files;
use crate::format::paths::Paths;
use crate::format::schema::{Report, Status};
use crate::format::style;
use crate::format::terminal::{self, Detail};
use crate::format::text::{one_line, wrapped};

const HELD_BACK: &str =
    "There is no score yet, since there may be work that was not graded. Ask your teacher.";

/// Nothing where the first release's file still says all that there is to say.
pub fn due_to(row: &Row, run: &Run, results: &Path) -> Result<Option<String>> {
    let name = &row.student.name;
    let is_here = row.fault().is_none() && run.owns(row.sender());
    let record = if is_here { Record::read(results, row.sender())? } else { None };
    let Some(record) = record else { return Ok(Some(not_graded(name))) };
    let remarks = remarks_on(row, run);
    let is_plain = remarks.is_empty() && row.mark.account().is_empty() && !row.is_open();
    if is_plain
        && record.is_of_the_first_release()
        && files::exists(&results.join(row.student.feedback_path()))?
    {
        return Ok(None);
    }

    if !record.has_a_score() {
        let remarks =
            if row.score().is_some() { remarks } else { [remarks, record.remarks()].concat() };
        let ending = match row.standing {
            Standing::NothingToGrade => "Nothing could be graded.\n".into(),
            _ => conclusion(row),
        };
        return Ok(Some(opening(name, &remarks) + &ending));
    }
    let remarks = [remarks, record.problems.clone(), record.what_is_lacking()].concat();
    let report = record.report.without_secrets();
    let body = if row.mark.account().is_empty() && !row.is_open() {
        by_the_checks(&report)
    } else {
        exercise_by_exercise(&report, row) + "\n" + &conclusion(row)
    };
    Ok(Some(opening(name, &remarks) + &body + &closing(&report)))
}

/// For Moodle's column of comments.
pub fn in_brief(row: &Row) -> Option<String> {
    let sentences = match row.standing {
        Standing::Marked => {
            let score = format!("Score {}/{}.", row.mark.score(), row.mark.out_of);
            [vec![score], row.mark.account(), row.comments.clone()].concat()
        }
        Standing::HeldBack => vec!["There is no score yet.".into()],
        Standing::NothingToGrade if row.sender().sent_something => {
            vec!["No answer was found.".into()]
        }
        Standing::NothingToGrade | Standing::Fault(_) => return None,
    };
    Some(one_line(&sentences.join(" ")) + " See feedback.txt.")
}

/// What the first release wrote for the same record. It had no singular.
pub fn of_the_first_release(record: &Record) -> String {
    if !record.has_a_score() {
        return opening(&record.student, &record.remarks()) + "Nothing could be graded.\n";
    }
    let report = record.report.clone().without_secrets();
    let body =
        by_the_checks(&report).replace(" of 1 exercise passed\n", " of 1 exercises passed\n");
    opening(&record.student, &record.problems) + &body + &closing(&report)
}

/// This gives no cause, since an error can quote hidden checks.
pub fn not_graded(name: &str) -> String {
    opening(name, &[]) + "This submission has not been graded yet, through no fault of yours.\n"
}

/// Which work was graded, and what the teacher has to say.
fn remarks_on(row: &Row, run: &Run) -> Vec<String> {
    let mut remarks = Vec::new();
    remarks.extend(
        run.assignment.iter().map(|assignment| format!("Assignment: {}", assignment.title)),
    );
    remarks.extend(
        row.partner.iter().map(|other| format!("This is on the submission of {}.", other.name)),
    );
    if let Some(commit) = row.sender().commit() {
        remarks.push(format!("The commit that was taken is {}.", commit.hash));
        let too_late =
            |later| format!("Your changes from {} on came too late to be graded.", written(later));
        remarks.extend(commit.later.filter(|_| !row.is_open()).map(too_late));
    }
    remarks.extend(row.comments.iter().map(|comment| format!("From your teacher: {comment}")));
    remarks
}

fn by_the_checks(report: &Report) -> String {
    style::strip(&terminal::report(report, &Paths::default(), Detail::FirstFailure))
}

/// With no total, and no 0 for what may not have been graded.
fn exercise_by_exercise(report: &Report, row: &Row) -> String {
    let (mut findings, mut scores) = (String::new(), String::new());
    let width = terminal::name_width(&report.exercises);
    for (exercise, ExerciseMark { name, in_doubt, .. }) in
        report.exercises.iter().zip(&row.mark.exercises)
    {
        findings += &terminal::findings(exercise, &Paths::default(), Detail::FirstFailure);
        let is_begun = !matches!(exercise.status, Status::Untouched | Status::Missing);
        scores += &if *in_doubt || (row.is_open() && !is_begun) {
            format!("{:>12}  {name}\n", "not graded")
        } else {
            terminal::score_line(exercise, width) + "\n"
        };
    }
    style::strip(&(findings + &scores))
}

fn conclusion(row: &Row) -> String {
    let Some(score) = row.score() else { return wrapped(HELD_BACK, 0) };
    let account: String = row.mark.account().iter().map(|line| wrapped(line, 0)).collect();
    format!("{account}Score {score}/{}\n", row.mark.out_of)
}

fn opening(name: &str, remarks: &[String]) -> String {
    let mut text = format!("Feedback for {}\n\n", one_line(name));
    text.extend(remarks.iter().map(|remark| wrapped(&one_line(remark), 0) + "\n"));
    text
}

fn closing(Report { produced_by: by, .. }: &Report) -> String {
    format!(
        "\n`cargo xtask grade` in your own copy shows more about the visible checks.\n\
         Graded by {} with {}, on course {}.\n",
        by.grader, by.toolchain, by.course
    )
}
