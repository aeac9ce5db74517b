//! A line for each exercise's first failure, in the form that editors jump to.

use super::paths::Paths;
use super::schema::Report;
use super::text::unwrapped;
use crate::verdict::Location;

pub fn failures(report: &Report, paths: &Paths) -> String {
    let mut out = String::new();
    for exercise in report.begun() {
        let Some((_, finding)) = exercise.findings().into_iter().next() else { continue };
        let Location { file, line, column } = exercise.place_of(finding);
        let message = unwrapped(&finding.message);
        out += &format!("{}:{line}:{column}: failure: {message}\n", paths.in_submission(&file));
    }
    out
}
