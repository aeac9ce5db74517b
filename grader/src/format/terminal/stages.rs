//! Where a learner stands in an exercise: what works, and what comes next.

use crate::format::schema::{ExerciseReport, Status};
use crate::format::style::{BAD, GOOD, STRONG, paint};
use crate::format::text::one_line;

/// The stages as far as the first that fails. Nothing, if the exercise has only one.
pub fn so_far(exercise: &ExerciseReport) -> String {
    let Some(failed) = exercise.failures().next().filter(|_| exercise.stages.len() > 1) else {
        return String::new();
    };
    let mut out = format!("{}\n", paint(STRONG, &exercise.name));
    for (number, title) in (1..=failed.stage).zip(&exercise.stages) {
        let mut checks = exercise.checks.iter().filter(|check| check.stage == number).peekable();
        let is_checked = checks.peek().is_some();
        let mark = match checks.all(|check| check.finding.status == Status::Passed) {
            // As in a handout, which has only the visible checks.
            true if !is_checked => "·".into(),
            true => paint(GOOD, '✓'),
            false => paint(BAD, '✗'),
        };
        out +=
            &format!("  {mark} Stage {number} of {}: {}\n", exercise.stages.len(), one_line(title));
    }
    out + "\n"
}
