//! Outcomes with their scores.

use serde::{Deserialize, Serialize};

use crate::course::Exercise;
use crate::error::Result;
use crate::files::Sources;
use crate::submission::Taken;
use crate::verdict::{Judged, Outcome, Stop, Verdict};

pub struct Report {
    pub produced_by: Provenance,
    pub exercises: Vec<ExerciseReport>,
}

/// Two reports can be compared when these are the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Provenance {
    /// A digest of the graded exercises' checks, starters, dependencies and weights.
    pub course: String,
    /// False where some exercise has only its visible checks here, as in a handout.
    pub hidden_checks: bool,
    pub grader: String,
    pub toolchain: String,
    pub sandbox: String,
}

#[derive(Clone)]
pub struct ExerciseReport {
    pub name: String,
    pub title: String,
    /// Where the answer's files were, from the submission's root.
    pub folder: String,
    /// The answer may use `unsafe`, and so could forge its marks.
    pub forgeable: bool,
    /// Their titles.
    pub stages: Vec<String>,
    /// What was odd about the answer's files.
    pub notes: Vec<String>,
    pub outcome: Outcome,
    weight: u32,
}

/// One run with the whole of its trace, or why the answer got to none.
pub struct Traced {
    pub exercise: String,
    pub folder: String,
    pub subject: Subject,
    /// The files that its lines are in.
    pub sources: Sources,
    pub result: Result<Verdict, Stop>,
}

pub enum Subject {
    Check(String),
    Demo,
}

impl Traced {
    pub fn name(&self) -> &str {
        match &self.subject {
            Subject::Check(name) => name,
            Subject::Demo => "demo",
        }
    }
}

impl ExerciseReport {
    pub fn new(exercise: &Exercise, taken: &Taken, outcome: Outcome) -> Self {
        let (folder, notes) = (taken.folder.clone(), taken.notes.clone());
        Self { folder, notes, ..Self::in_part(exercise, outcome) }
    }

    /// On the working copy, from an outcome that may lack its later checks.
    pub fn in_part(exercise: &Exercise, outcome: Outcome) -> Self {
        Self {
            name: exercise.name.clone(),
            title: exercise.settings.title.clone(),
            folder: exercise.answer_folder(),
            forgeable: exercise.settings.allows_unsafe,
            stages: exercise.stages.iter().map(|stage| stage.title.clone()).collect(),
            notes: Vec::new(),
            weight: exercise.weight(),
            outcome,
        }
    }

    pub fn max_points(&self, check: &Judged) -> u32 {
        weighted(check.points, self.weight)
    }

    /// A guard scores only beside a check that is no guard.
    pub fn points(&self, check: &Judged) -> u32 {
        let shows_work = |check: &Judged| !check.guard && check.verdict.is_pass();
        let scores = check.verdict.is_pass() && self.outcome.checks.iter().any(shows_work);
        if scores { self.max_points(check) } else { 0 }
    }

    pub fn has_passed(&self) -> bool {
        let has_full_marks = |check| self.points(check) == self.max_points(check);
        self.outcome.stopped.is_none() && self.outcome.checks.iter().all(has_full_marks)
    }

    pub fn is_untouched(&self) -> bool {
        matches!(self.outcome.stopped, Some(Stop::Untouched))
    }
}

/// The score of an answer that passes every check.
pub fn worth_of(exercise: &Exercise) -> Result<u32> {
    Ok(exercise.checks()?.iter().map(|check| weighted(check.points, exercise.weight())).sum())
}

fn weighted(points: u16, weight: u32) -> u32 {
    u32::from(points) * weight
}
