//! Verdicts with their scores. As JSON this is a contract: see `docs/reports.md`.

use serde::{Deserialize, Serialize};

use crate::course::{Exercise, Kind};
use crate::submission::Taken;
use crate::verdict::{Evidence, Outcome, Status, Verdict};

pub const SCHEMA: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub score: u32,
    pub max_score: u32,
    pub produced_by: Provenance,
    pub exercises: Vec<ExerciseReport>,
}

/// Two reports can be compared when these are the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Provenance {
    /// A digest of the graded exercises' checks, starters and weights.
    pub course: String,
    /// False in a handout, where hidden checks remain.
    pub hidden_checks: bool,
    pub grader: String,
    pub toolchain: String,
    pub sandbox: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExerciseReport {
    pub name: String,
    pub title: String,
    pub status: Status,
    pub score: u32,
    pub max_score: u32,
    /// Where the answer's files were, from the submission's root.
    pub folder: String,
    /// The answer may use `unsafe`, and so could forge its marks.
    pub forgeable: bool,
    /// Why no check ran, if none did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Verdict>,
    /// What was odd about the answer's files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub warnings: String,
    pub checks: Vec<CheckReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckReport {
    pub name: String,
    pub kind: Kind,
    pub points: u32,
    pub max_points: u32,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Report {
    pub fn new(produced_by: Provenance, exercises: Vec<ExerciseReport>) -> Self {
        Self {
            schema: SCHEMA,
            score: exercises.iter().map(|exercise| exercise.score).sum(),
            max_score: exercises.iter().map(|exercise| exercise.max_score).sum(),
            produced_by,
            exercises,
        }
    }

    /// The report that may go back to a learner in a class.
    pub fn without_secrets(mut self) -> Self {
        for check in self.exercises.iter_mut().flat_map(|exercise| &mut exercise.checks) {
            check.verdict.evidence.take_if(|evidence: &mut Evidence| evidence.secret);
        }
        self
    }
}

impl CheckReport {
    pub fn has_full_marks(&self) -> bool {
        self.points == self.max_points
    }
}

impl ExerciseReport {
    pub fn new(exercise: &Exercise, taken: &Taken, outcome: Outcome) -> Self {
        let guards_count =
            outcome.checks.iter().any(|check| !check.guard && check.verdict.is_pass());
        let mut checks = Vec::new();
        for mut check in outcome.checks {
            let max_points = u32::from(check.points) * exercise.weight();
            let mut points = if check.verdict.is_pass() { max_points } else { 0 };
            if points > 0 && !guards_count {
                points = 0;
                check.verdict.message =
                    "The starter passes this too, so it scores once another check passes.".into();
            }
            let (name, kind, verdict) = (check.name, check.kind, check.verdict);
            checks.push(CheckReport { name, kind, points, max_points, verdict });
        }

        let score = checks.iter().map(|check| check.points).sum();
        let max_score = checks.iter().map(|check| check.max_points).sum();
        let status = match &outcome.stopped {
            Some(reason) => reason.status,
            None if score == max_score => Status::Passed,
            None if score > 0 => Status::Partial,
            None => Status::Failed,
        };
        Self {
            name: exercise.name.clone(),
            title: exercise.settings.title.clone(),
            status,
            score,
            max_score,
            folder: taken.folder.clone(),
            forgeable: exercise.settings.allows_unsafe,
            stopped: outcome.stopped,
            notes: taken.notes.clone(),
            warnings: outcome.warnings,
            checks,
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = &CheckReport> {
        self.checks.iter().filter(|check| !check.verdict.is_pass())
    }

    /// Everything that went wrong, by its full name: the answer as a whole, or each check.
    pub fn findings(&self) -> Vec<(String, &Verdict)> {
        match &self.stopped {
            Some(reason) => vec![(self.name.clone(), reason)],
            None => self.failures().map(|check| (self.name_of(check), &check.verdict)).collect(),
        }
    }

    /// Such as `06_sleep::wakes_the_latest_waker`.
    pub fn name_of(&self, check: &CheckReport) -> String {
        format!("{}::{}", self.name, check.name)
    }

    /// A check's verdict, with the evidence on the whole answer if no check ran.
    pub fn verdict_on<'a>(&'a self, check: &'a CheckReport) -> &'a Verdict {
        let is_first = self.checks.first().is_some_and(|first| first.name == check.name);
        self.stopped.as_ref().filter(|_| is_first).unwrap_or(&check.verdict)
    }

    pub fn answer_file(&self) -> String {
        format!("{}/lib.rs", self.folder)
    }
}
