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
pub use self::scores::{contents, score_line, scores, short_score};
use super::paths::Paths;
use crate::format::schema::Report;

pub fn report(report: &Report, paths: &Paths, detail: Detail) -> String {
    let mut out: String = report.exercises.iter().map(|e| findings(e, paths, detail)).collect();
    out += &scores(report);
    out
}
