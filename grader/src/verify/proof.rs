//! Which failures prove that a check tests something.

use crate::course::Exercise;
use crate::verdict::{Status, Verdict};

/// How a message begins when the check had no say in it.
const STOCK: [&str; 4] =
    ["It reached a `todo!()`", "It hit the", "Every thread is blocked", "The check never finished"];

/// An answer that panics, crashes, hangs or does not build fails even a check with no
/// assertion. So only a diagnosis counts, or a panic in the check's own source.
pub fn is_the_checks_own(verdict: &Verdict, exercise: &Exercise) -> bool {
    if verdict.message.starts_with("It panicked") {
        let output = verdict.evidence.as_ref().map_or("", |evidence| &evidence.output);
        let output = output.replace('\\', "/");
        let mut sources = exercise.check_sources.0.keys();
        return sources.any(|path| output.contains(&format!("panicked at {path}:")));
    }
    matches!(verdict.status, Status::Failed | Status::TimeLimit)
        && !STOCK.iter().any(|stock| verdict.message.starts_with(stock))
}
