//! What the checks found, as facts. `format::wording` puts them into words.

use serde::{Deserialize, Serialize};

use crate::course::{Check, Kind, Topic};
use crate::limits::Limit;
use crate::race::Move;
use crate::stand::Stand;
use crate::trace::Step;

/// The verdicts on one answer, before any scoring.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// Why no check ran, if none did.
    pub stopped: Option<Stop>,
    /// The compiler's warnings on the answer.
    pub warnings: String,
    pub checks: Vec<Judged>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judged {
    pub name: String,
    pub kind: Kind,
    pub stage: usize,
    pub points: u16,
    pub guard: bool,
    pub verdict: Verdict,
}

/// Why an answer got to no check.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Stop {
    Untouched,
    Missing,
    /// Its files were not taken, for this reason.
    Refused(String),
    DoesNotCompile(CompilerErrors),
    /// It names a crate beyond those that are `allowed`.
    NeedsAnotherCrate {
        allowed: Vec<String>,
        errors: CompilerErrors,
    },
    DemoDoesNotCompile(CompilerErrors),
    UsesUnsafe(CompilerErrors),
    /// It uses assembly, an `extern` block or a link attribute.
    ReachesOutsideRust(CompilerErrors),
    CompilerGaveUp(CompilerErrors),
    BuildOverLimit(Limit),
    PastDeadline,
}

/// What one check found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Verdict {
    Passed(Observed),
    /// The outcome says why.
    NotRun,
    Failed(Failure, Observed),
    /// The tests do not compile against the answer.
    TestsDoNotFit(CompilerErrors),
    /// Nor does a compile-fail case, even without its offending lines.
    CaseDoesNotFit(CompilerErrors),
    /// A case that must compile does not.
    CaseRefused {
        diagnosis: String,
        errors: CompilerErrors,
    },
    /// A line that must not compile does. The detail is that line.
    CaseAccepted {
        diagnosis: String,
        observed: Observed,
    },
    BuildOverLimit(Limit),
}

/// How a test failed. The answer has no say in any text here, so anyone may see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    Diagnosed(String),
    /// The diagnosis is not one that the check's source has. It is in the detail.
    Undeclared,
    Todo,
    Panic {
        kind: Option<PanicKind>,
        in_the_check: bool,
    },
    Deadlock,
    OverLimit {
        limit: Limit,
        seconds: u64,
        diagnosis: Option<String>,
    },
    StackOverflow,
    EarlyExit,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PanicKind {
    PolledAfterReady,
    OutsideRuntime,
    BlockedInRuntime,
    BlockInPlace,
    Overflow,
    TimeOverflow,
    DivisionByZero,
    OutOfBounds,
    OutOfRange,
    AlreadyBorrowed,
    UnwrappedNone,
    UnwrappedErr,
    Unreachable,
}

/// What was seen of a check.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observed {
    /// It may hold hidden source, so a learner in a class must not see it.
    pub secret: bool,
    pub detail: String,
    pub values: Option<Values>,
    /// The line of the check that failed.
    pub location: Option<Location>,
    /// What the check's process printed.
    pub output: String,
    pub trace: Vec<Step>,
    pub race: Vec<Move>,
    pub stands: Vec<Stand>,
    /// It came to a halt with no thread of the answer's to show, and soon enough to be run again.
    #[serde(skip)]
    pub only_tasks_wait: bool,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct CompilerErrors {
    /// They may quote hidden source.
    pub secret: bool,
    pub text: String,
    /// Of the first.
    pub location: Option<Location>,
    pub note: Option<Note>,
}

/// What the compiler's errors mean here.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Note {
    /// The lesson is that of the exercise which explains the topic.
    On { topic: Topic, lesson: Option<String> },
    /// In the words of the exercise's manifest.
    OfTheExercise(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Values {
    pub actual: String,
    pub expected: String,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Location {
    /// From the root of the course or the submission.
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Outcome {
    /// The outcome where `reason` keeps all of `checks` from running.
    pub fn stopped(checks: &[Check], reason: Stop) -> Self {
        let checks = checks.iter().map(|check| Judged::new(check, Verdict::NotRun)).collect();
        Self { stopped: Some(reason), warnings: String::new(), checks }
    }

    pub fn failures(&self) -> impl Iterator<Item = &Judged> {
        self.checks.iter().filter(|check| !check.verdict.is_pass())
    }

    /// Whether it rests on a limit or a crash, which another run may not repeat.
    pub fn is_doubtful(&self) -> bool {
        use Failure::{EarlyExit, OverLimit, StackOverflow};
        let is_doubtful = |check: &Judged| match &check.verdict {
            Verdict::Failed(failure, _) => {
                matches!(failure, OverLimit { .. } | StackOverflow | EarlyExit)
            }
            verdict => matches!(verdict, Verdict::BuildOverLimit(_)),
        };
        matches!(self.stopped, Some(Stop::CompilerGaveUp(_) | Stop::BuildOverLimit(_)))
            || self.checks.iter().any(is_doubtful)
    }
}

impl Stop {
    pub fn compiler_errors(&self) -> Option<&CompilerErrors> {
        match self {
            Self::DoesNotCompile(errors)
            | Self::NeedsAnotherCrate { errors, .. }
            | Self::DemoDoesNotCompile(errors)
            | Self::UsesUnsafe(errors)
            | Self::ReachesOutsideRust(errors)
            | Self::CompilerGaveUp(errors) => Some(errors),
            _ => None,
        }
    }
}

impl Judged {
    pub fn new(check: &Check, verdict: Verdict) -> Self {
        let Check { stage, points, guard, .. } = *check;
        Self { name: check.name.clone(), kind: check.kind(), stage, points, guard, verdict }
    }
}

impl Verdict {
    pub fn passed() -> Self {
        Self::Passed(Observed::default())
    }

    pub fn is_pass(&self) -> bool {
        matches!(self, Self::Passed(_))
    }

    /// Whether the check could not even be built against the answer's API.
    pub fn does_not_fit(&self) -> bool {
        matches!(self, Self::TestsDoNotFit(_) | Self::CaseDoesNotFit(_))
    }

    pub fn compiler_errors(&self) -> Option<&CompilerErrors> {
        match self {
            Self::TestsDoNotFit(errors)
            | Self::CaseDoesNotFit(errors)
            | Self::CaseRefused { errors, .. } => Some(errors),
            _ => None,
        }
    }
}
