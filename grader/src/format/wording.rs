//! Every sentence that the grader says of a verdict.

use super::notes;
use super::schema::{self, CheckReport, Evidence, Finding, Status};
use super::text::cut;
use crate::limits::{
    BUILD_CPU, BUILD_FILE, BUILD_MEMORY, CHECK_DISK, CHECK_FILES, CHECK_MEMORY, CHECK_THREADS,
    Limit, MIB, OUTPUT,
};
use crate::protocol::NEVER_FINISHED;
use crate::report::{ExerciseReport, Report, Subject, Traced};
use crate::stand::Doing;
use crate::verdict::{CompilerErrors, Failure, Judged, Note, Observed, PanicKind, Stop, Verdict};

pub fn report(report: &Report) -> schema::Report {
    schema::Report::new(report.produced_by.clone(), report.exercises.iter().map(exercise).collect())
}

pub fn exercise(report: &ExerciseReport) -> schema::ExerciseReport {
    let stopped = report.outcome.stopped.as_ref().map(stop);
    let check = |check: &Judged| {
        let (points, max_points) = (report.points(check), report.max_points(check));
        let finding = match &stopped {
            Some(reason) => plain(reason.status, &reason.message),
            None if check.verdict.is_pass() && points == 0 => plain(
                Status::Passed,
                "The starter passes this too, so it scores once another check passes.",
            ),
            None => verdict(&check.verdict),
        };
        let Judged { kind, stage, .. } = *check;
        CheckReport { name: check.name.clone(), kind, stage, points, max_points, finding }
    };
    let checks: Vec<_> = report.outcome.checks.iter().map(check).collect();
    let score = checks.iter().map(|check| check.points).sum();
    schema::ExerciseReport {
        name: report.name.clone(),
        title: report.title.clone(),
        status: match &stopped {
            Some(reason) => reason.status,
            None if report.has_passed() => Status::Passed,
            None if score > 0 => Status::Partial,
            None => Status::Failed,
        },
        score,
        max_score: checks.iter().map(|check| check.max_points).sum(),
        folder: report.folder.clone(),
        forgeable: report.forgeable,
        stages: report.stages.clone(),
        notes: report.notes.clone(),
        warnings: report.outcome.warnings.clone(),
        stopped,
        checks,
    }
}

pub fn stop(stop: &Stop) -> Finding {
    match stop {
        Stop::Untouched => plain(Status::Untouched, "The starter is unchanged."),
        Stop::Missing => plain(Status::Missing, "There is no `src/lib.rs`."),
        Stop::Refused(reason) => plain(Status::Refused, reason),
        Stop::DoesNotCompile(errors) => does_not_compile(errors, ""),
        Stop::NeedsAnotherCrate { allowed, errors } => {
            let others: String = allowed.iter().map(|name| format!(", `{name}`")).collect();
            let note = format!("\nThis exercise allows only these crates: `std`{others}.");
            does_not_compile(errors, &note)
        }
        Stop::DemoDoesNotCompile(errors) => {
            let message = "The demo does not compile against this answer.";
            plain(Status::BuildError, message).quoting(errors)
        }
        Stop::UsesUnsafe(errors) => {
            let message = "`unsafe` is not allowed in this exercise, and it can be solved without.";
            plain(Status::BuildError, message).quoting(errors)
        }
        Stop::ReachesOutsideRust(errors) => {
            let message = "Assembly, `extern` blocks and link attributes are not allowed, even \
                where `unsafe` is. The exercise can be solved without them.";
            plain(Status::BuildError, message).quoting(errors)
        }
        Stop::CompilerGaveUp(errors) => {
            plain(Status::Crashed, "The compiler gave up on the answer.").quoting(errors)
        }
        Stop::BuildOverLimit(limit) => build_over(*limit),
        Stop::PastDeadline => {
            plain(Status::TimeLimit, "The time for the whole submission ran out.")
        }
    }
}

pub fn verdict(verdict: &Verdict) -> Finding {
    match verdict {
        Verdict::Passed(observed) => plain(Status::Passed, "").showing(observed),
        Verdict::NotRun => plain(Status::Failed, "The check did not run."),
        // A guess at the cause would only distract from the known one.
        Verdict::Failed(Failure::Diagnosed(diagnosis), observed)
            if diagnosis == NEVER_FINISHED
                && observed.stands.iter().any(|stand| stand.doing == Doing::TakingItsOwnLock) =>
        {
            diagnosed("The check never finished, because a thread took a lock twice.")
                .showing(observed)
        }
        Verdict::Failed(how, observed) => failure(how).showing(observed),
        Verdict::TestsDoNotFit(errors) => {
            let advice = "Keep the starter's public names, signatures and bounds, and mind the \
                lesson's rules on `Send` and `Unpin`.";
            misfit("The checks do not compile against this answer.", advice, errors)
        }
        Verdict::CaseDoesNotFit(errors) => misfit(
            "A right use of the API does not compile against this answer.",
            "Keep the starter's public names, signatures and bounds.",
            errors,
        ),
        Verdict::CaseRefused { diagnosis, errors } => diagnosed(diagnosis).quoting(errors),
        Verdict::CaseAccepted { diagnosis, observed } => {
            let detail = format!("The compiler should refuse this line:\n{}", observed.detail);
            diagnosed(diagnosis).showing(&Observed { detail, ..observed.clone() })
        }
        Verdict::BuildOverLimit(limit) => build_over(*limit),
    }
}

pub fn traced(traced: &Traced) -> Finding {
    traced.result.as_ref().map_or_else(stop, verdict)
}

pub fn success(subject: &Subject) -> &'static str {
    match subject {
        Subject::Check(_) => "The check passed.",
        Subject::Demo => "The demo ran to its end.",
    }
}

fn failure(failure: &Failure) -> Finding {
    match failure {
        Failure::Diagnosed(diagnosis) => diagnosed(diagnosis),
        Failure::Undeclared => plain(
            Status::Failed,
            "The check failed with a diagnosis that its source does not declare, so that text is \
             kept with the hidden evidence.",
        ),
        Failure::Todo => plain(Status::Failed, "It reached a `todo!()`."),
        Failure::Panic { kind: None, .. } => plain(Status::Failed, "It panicked."),
        Failure::Panic { kind: Some(kind), .. } => {
            plain(Status::Failed, &format!("It panicked. {}", meaning_of(*kind)))
        }
        Failure::Deadlock => plain(Status::Failed, "Every thread is blocked for good."),
        Failure::OverLimit { limit, seconds, diagnosis } => {
            let before = diagnosis.as_ref().map(|text| format!("{text} ")).unwrap_or_default();
            let message = format!("{before}It hit the {}.", check_limit(*limit, *seconds));
            Finding { diagnosis: diagnosis.clone(), ..plain(status_of(*limit), &message) }
        }
        Failure::StackOverflow => {
            plain(Status::Crashed, "It overflowed its stack. Look for endless recursion.")
        }
        Failure::EarlyExit => plain(
            Status::Crashed,
            "The process exited or crashed before the check had run to its end.",
        ),
    }
}

fn meaning_of(kind: PanicKind) -> &'static str {
    match kind {
        PanicKind::PolledAfterReady => "An `async` block was polled again after it had finished.",
        PanicKind::OutsideRuntime => "It used tokio from outside a runtime's thread.",
        PanicKind::BlockedInRuntime => "It blocked on a future from inside async code. Await it.",
        PanicKind::BlockInPlace => "`block_in_place` needs a multi-threaded runtime.",
        PanicKind::Overflow => "A calculation overflowed.",
        PanicKind::TimeOverflow => "A calculation with a time or a duration overflowed.",
        PanicKind::DivisionByZero => "It divided by zero.",
        PanicKind::OutOfBounds => "An index was out of bounds.",
        PanicKind::OutOfRange => "An index was out of range.",
        PanicKind::AlreadyBorrowed => "A `RefCell` was borrowed while it was already in use.",
        PanicKind::UnwrappedNone => "It unwrapped a `None`.",
        PanicKind::UnwrappedErr => "It unwrapped an `Err`.",
        PanicKind::Unreachable => "It reached an `unreachable!()`.",
    }
}

fn check_limit(limit: Limit, seconds: u64) -> String {
    match limit {
        Limit::Cpu => format!("time limit, busy for {seconds} s"),
        Limit::Asleep => format!("time limit, asleep for {seconds} s"),
        Limit::Wall => "time limit".into(),
        Limit::Memory => format!("memory limit of {} MiB", CHECK_MEMORY / MIB),
        Limit::Threads => format!("limit of {CHECK_THREADS} threads"),
        Limit::Disk => format!("disk limit of {} MiB or {CHECK_FILES} files", CHECK_DISK / MIB),
        Limit::Output => format!("output limit of {} MiB", OUTPUT as u64 / MIB),
    }
}

fn build_over(limit: Limit) -> Finding {
    let which = match limit {
        Limit::Memory => format!("memory limit of {} MiB", BUILD_MEMORY / MIB),
        Limit::Disk => format!("disk limit of {} MiB", BUILD_FILE / MIB),
        Limit::Output => check_limit(limit, 0),
        _ => format!("time limit of {} s", BUILD_CPU.as_secs()),
    };
    let advice = "Look for a constant, a macro or a type that never ends.";
    plain(status_of(limit), &format!("The build hit its {which}. {advice}"))
}

fn status_of(limit: Limit) -> Status {
    if limit.is_on_time() { Status::TimeLimit } else { Status::ResourceLimit }
}

fn does_not_compile(errors: &CompilerErrors, note: &str) -> Finding {
    let headline = cut(errors.text.lines().next().unwrap_or_default(), 400);
    let message = format!("The answer does not compile: {headline}{note}");
    let lead = Some(format!("The answer does not compile.{note}"));
    Finding { lead, ..plain(Status::BuildError, &message).quoting(errors) }
}

/// The exercise's own advice takes the place of the usual.
fn misfit(seen: &str, advice: &str, errors: &CompilerErrors) -> Finding {
    let mut errors = errors.clone();
    let own = errors.note.take_if(|note| matches!(note, Note::OfTheExercise(_)));
    let advice = own.as_ref().map_or(advice.to_owned(), notes::worded);
    plain(Status::BuildError, &format!("{seen} {advice}")).quoting(&errors)
}

fn diagnosed(diagnosis: &str) -> Finding {
    Finding { diagnosis: Some(diagnosis.to_owned()), ..plain(Status::Failed, diagnosis) }
}

fn plain(status: Status, message: &str) -> Finding {
    let (message, race, stands) = (message.to_owned(), Vec::new(), Vec::new());
    Finding {
        status,
        message,
        diagnosis: None,
        lead: None,
        note: None,
        race,
        stands,
        evidence: None,
    }
}

impl Finding {
    fn showing(self, observed: &Observed) -> Self {
        let Observed { secret, detail, values, location, output, trace, race, stands, .. } =
            observed.clone();
        let compiler_output = String::new();
        let evidence =
            Evidence { secret, detail, values, location, compiler_output, output, trace };
        Self { race, stands, ..self }.with(evidence)
    }

    fn quoting(self, errors: &CompilerErrors) -> Self {
        let CompilerErrors { secret, text, location, note } = errors.clone();
        let evidence = Evidence { secret, compiler_output: text, location, ..Evidence::default() };
        Self { note: note.as_ref().map(notes::worded), ..self }.with(evidence)
    }

    fn with(self, evidence: Evidence) -> Self {
        Self { evidence: (evidence != Evidence::default()).then_some(evidence), ..self }
    }
}
