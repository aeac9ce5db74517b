//! The third phase: from what became of a test's process to its verdict.
//!
//! What the answer prints only ever chooses between variants here, so a verdict's
//! wording is safe to show to anyone.

mod declared;

use std::time::Duration;

use super::request::Request;
use super::run::{Cut, Findings, Heard};
use crate::course::Exercise;
use crate::error::Result;
use crate::limits::{Limit, Resource};
use crate::protocol::{Doing, Ending, Panic, SECOND_PANIC};
use crate::sandbox::Exit;
use crate::verdict::{Failure, PanicKind, Verdict};
use crate::{race, stand, trace};

/// A part of the message of each well-known panic.
const PANICS: &[(&str, PanicKind)] = &[
    ("resumed after completion", PanicKind::PolledAfterReady),
    ("no reactor running", PanicKind::OutsideRuntime),
    ("from within a runtime", PanicKind::BlockedInRuntime),
    ("only when running on the multi-threaded", PanicKind::BlockInPlace),
    ("with overflow", PanicKind::Overflow),
    ("overflow when", PanicKind::TimeOverflow),
    ("divide by zero", PanicKind::DivisionByZero),
    ("out of bounds", PanicKind::OutOfBounds),
    ("out of range", PanicKind::OutOfRange),
    ("already borrowed", PanicKind::AlreadyBorrowed),
    ("already mutably borrowed", PanicKind::AlreadyBorrowed),
    ("on a `None` value", PanicKind::UnwrappedNone),
    ("on an `Err` value", PanicKind::UnwrappedErr),
    ("unreachable code", PanicKind::Unreachable),
];

pub fn verdict(findings: Findings, request: Request<'_>, time_limit: Duration) -> Result<Verdict> {
    let exercise = request.exercise;
    let cut = findings.cut.or_else(|| limit_met_unseen(&findings).map(Cut::Over));
    let Findings { exit, heard, .. } = findings;
    let Heard { ending, panics, race, steps, mut stands, mut observed, .. } = heard;
    observed.race = race::told_in(request.answer, race);
    observed.trace = trace::told_in(request.answer, steps);
    let has_panicked_twice = panics.iter().any(|panic| panic.message.starts_with(SECOND_PANIC));
    stands.retain(|stand| !(has_panicked_twice && stand.doing == Doing::Crashing));
    observed.stands = stand::found_in(request.answer, stands);
    if matches!(&ending, Some(Ending::Failed(failure)) if failure.is_stuck) {
        let shows_no_line = observed.stands.is_empty() && observed.race.is_empty();
        observed.only_tasks_wait = shows_no_line && !matches!(cut, Some(Cut::Over(_)));
        // A spin leaves others waiting through no fault of theirs.
        if observed.race.is_empty() && cut != Some(Cut::Over(Limit::Cpu)) {
            observed.stands.extend(stand::of_tasks(&observed.trace));
        }
    }
    let diagnosis = match &ending {
        Some(Ending::Failed(failure)) => Some(failure.diagnosis.clone()),
        _ => None,
    };
    // With `unsafe`, an answer can put any text in its place, such as a hidden one.
    if let Some(text) = &diagnosis
        && observed.secret
        && exercise.settings.allows_unsafe
        && !declared::is_a_diagnosis_of(exercise, text)?
    {
        observed.detail = format!("{text}\n{}", observed.detail);
        return Ok(Verdict::Failed(Failure::Undeclared, observed));
    }

    let is_todo = |panic: &&Panic| panic.message.starts_with("not yet implemented");
    let todos: Vec<_> = panics.iter().filter(is_todo).collect();
    let reached_todo =
        !todos.is_empty() && !todos.iter().any(|todo| is_in_the_checks(todo, exercise));
    let failure = match (cut, ending, diagnosis) {
        (None, Some(Ending::Passed { .. }), _) => return Ok(Verdict::Passed(observed)),
        _ if reached_todo => Failure::Todo,
        (Some(Cut::Over(limit)), _, diagnosis) => {
            Failure::OverLimit { limit, seconds: time_limit.as_secs(), diagnosis }
        }
        (_, _, Some(diagnosis)) => Failure::Diagnosed(diagnosis),
        (Some(Cut::Deadlock), _, None) => Failure::Deadlock,
        (None, Some(_), None) => panicked(&panics, exercise),
        (None, None, None) if has_panicked_twice => panicked(&panics, exercise),
        (None, None, None)
            if exit != Exit::SUCCESS && observed.output.contains("overflowed its stack") =>
        {
            Failure::StackOverflow
        }
        (None, None, None) => {
            observed.detail = match exit {
                Exit::Code(code) => format!("exit code {code}"),
                Exit::Crashed(signal) | Exit::Killed(signal) => signal,
                Exit::Over(_) => String::new(),
            };
            Failure::EarlyExit
        }
    };
    Ok(Verdict::Failed(failure, observed))
}

/// A limit that the kernel enforced between two of the grader's looks.
fn limit_met_unseen(Findings { exit, heard, shortage, .. }: &Findings) -> Option<Limit> {
    let Heard { ending, panics, .. } = heard;
    let lacked_a_thread =
        panics.iter().any(|panic| panic.message.starts_with("failed to spawn thread"));
    match (ending, exit, shortage) {
        (None, Exit::Over(limit), _) => Some(*limit),
        (None, exit, Some(Resource::Memory)) if *exit != Exit::SUCCESS => Some(Limit::Memory),
        (Some(Ending::Panicked), ..) if lacked_a_thread => Some(Limit::Threads),
        _ => None,
    }
}

fn panicked(panics: &[Panic], exercise: &Exercise) -> Failure {
    let was_said = |words: &str| panics.iter().any(|panic| panic.message.contains(words));
    Failure::Panic {
        kind: PANICS.iter().find(|(words, _)| was_said(words)).map(|&(_, kind)| kind),
        in_the_check: panics.iter().any(|panic| is_in_the_checks(panic, exercise)),
    }
}

fn is_in_the_checks(panic: &Panic, exercise: &Exercise) -> bool {
    exercise.check_sources.0.contains_key(&panic.file.replace('\\', "/"))
}
