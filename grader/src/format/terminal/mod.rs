//! The report as people read it: what to fix first, then the scores.

mod findings;
mod guidance;
mod reading;
mod routes;
mod scores;
mod stages;

pub use self::findings::{Detail, advice, findings, first_failure, plain_finding, traced};
pub use self::guidance::{forgeable_marks, hints, next_step};
pub use self::reading::{Answers, lesson, solution};
pub use self::routes::routes;
pub use self::scores::{contents, name_width, score_line, scores, short_score};
use super::paths::Paths;
use crate::format::schema::Report;

pub fn report(report: &Report, paths: &Paths, detail: Detail) -> String {
    rest_of_report(report, paths, detail, &[])
}

/// The exercises in `shown` have had their first failure printed.
pub fn rest_of_report(report: &Report, paths: &Paths, detail: Detail, shown: &[String]) -> String {
    let mut out = String::new();
    for exercise in &report.exercises {
        let detail = if shown.contains(&exercise.name) { Detail::Remainder } else { detail };
        out += &findings(exercise, paths, detail);
    }
    out + &scores(report)
}
