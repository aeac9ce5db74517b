//! `feedback/STUDENT.txt`: what is safe to hand back.

use super::record::Record;
use crate::format::paths::Paths;
use crate::format::style;
use crate::format::terminal::{self, Detail};
use crate::format::text::{one_line, wrapped};

pub fn on(record: &Record) -> String {
    if !record.has_a_score() {
        return opening(&record.student, &record.remarks()) + "Nothing could be graded.\n";
    }
    let report = record.report.clone().without_secrets();
    let findings =
        style::strip(&terminal::report(&report, &Paths::default(), Detail::FirstFailure));
    let by = &report.produced_by;
    format!(
        "{}{findings}\n`cargo xtask grade` in your own copy shows more about the visible checks.\n\
         Graded by {} with {}, on course {}.\n",
        opening(&record.student, &record.problems),
        by.grader,
        by.toolchain,
        by.course
    )
}

/// What the first release wrote for the same record. It had no singular.
pub fn of_the_first_release(record: &Record) -> String {
    on(record).replace(" of 1 exercise passed\n", " of 1 exercises passed\n")
}

/// This gives no cause, since an error can quote hidden checks.
pub fn not_graded(name: &str) -> String {
    opening(name, &[]) + "This submission has not been graded yet, through no fault of yours.\n"
}

fn opening(name: &str, remarks: &[String]) -> String {
    let mut text = format!("Feedback for {}\n\n", one_line(name));
    text.extend(remarks.iter().map(|remark| wrapped(&one_line(remark), 0) + "\n"));
    text
}
