//! The report as people read it: what to fix first, then the scores.

mod findings;
mod guidance;
mod scores;

use anstyle::Style;

pub use self::findings::{Detail, advice, findings, plain_finding, traced};
pub use self::guidance::{forgeable_marks, hints, next_step};
pub use self::scores::{contents, score_line, scores, short_score};
use super::paths::Paths;
use super::style::{BAD, GOOD, MIXED, QUIET};
use crate::format::schema::{Report, Status};

pub fn report(report: &Report, paths: &Paths, detail: Detail) -> String {
    let mut out: String = report.exercises.iter().map(|e| findings(e, paths, detail)).collect();
    out += &scores(report);
    out
}

fn style_of(status: Status) -> Style {
    match status {
        Status::Untouched => QUIET,
        Status::Passed => GOOD,
        Status::Partial => MIXED,
        _ => BAD,
    }
}
