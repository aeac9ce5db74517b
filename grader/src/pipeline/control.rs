//! Telling a wrong answer from a broken check, by the course's own answer.

use crate::course::Exercise;
use crate::error::Result;
use crate::fault::Fault;
use crate::files::Sources;
use crate::verdict::{Failure, Judged, Outcome, Verdict};

/// Fails if a check that `outcome` failed is one that the course says should pass,
/// and does not. `outcome_of` grades one of the course's own answers.
pub fn require_sound_checks(
    exercise: &Exercise,
    outcome: &Outcome,
    outcome_of: impl Fn(&Sources) -> Result<Outcome>,
) -> Result<()> {
    // An answer that reaches its own `todo!()` fails however sound the check is.
    let is_in_question =
        |check: &&Judged| !matches!(check.verdict, Verdict::Failed(Failure::Todo, _));
    let failures: Vec<_> = outcome.failures().filter(is_in_question).collect();
    if outcome.stopped.is_some() || failures.is_empty() {
        return Ok(());
    }
    let require = |answer, own: &Outcome, should_pass: fn(&Judged) -> bool| {
        let answer_fails = |check: &Judged| failures.iter().any(|failed| failed.name == check.name);
        let Some(broken) = own.failures().find(|check| should_pass(check) && answer_fails(check))
        else {
            return Ok(());
        };
        let output = broken.verdict.compiler_errors().map(|errors| errors.text.clone());
        let (exercise, check) = (exercise.name.clone(), broken.name.clone());
        Err(Fault::BrokenCheck { exercise, check, answer, output: output.unwrap_or_default() }
            .into())
    };

    let reference = exercise.reference_if_any()?.filter(|reference| *reference != exercise.starter);
    if let Some(reference) = reference {
        let own = outcome_of(&reference)?;
        if own.stopped.is_none() {
            return require("reference", &own, |_| true);
        }
    }
    // A handout has no reference. The starter has the whole API, and passes the guards.
    let starter_can_tell = |check: &Judged| check.guard || check.verdict.does_not_fit();
    if failures.iter().copied().any(starter_can_tell) {
        return require("starter", &outcome_of(&exercise.starter)?, starter_can_tell);
    }
    Ok(())
}
