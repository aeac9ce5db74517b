//! `reports/STUDENT.json`: the teacher's report on one student.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::student::Student;
use crate::course::Layout;
use crate::error::Result;
use crate::files;
use crate::format::schema::{ExerciseReport, Report, Status};
use crate::submission::not_used;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub student: String,
    /// A digest of all that the rest follows from.
    pub inputs: String,
    /// A digest of the submission alone. The first release has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<String>,
    /// What was wrong with the submission as a whole.
    pub problems: Vec<String>,
    /// What may hold work, and is in no answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unused: Vec<String>,
    /// The exercises whose answer is a copy of our reference.
    pub copies_of_reference: Vec<String>,
    #[serde(flatten)]
    pub report: Report,
}

impl Record {
    /// The student's record in `results`, unless it is missing or is no record.
    pub fn read(results: &Path, student: &Student) -> Result<Option<Self>> {
        let bytes = files::if_present(fs_err::read(results.join(student.record_path())))?;
        Ok(bytes.and_then(|bytes| serde_json::from_str(&files::decode(&bytes)).ok()))
    }

    pub fn exercises_that_are(&self, status: Status) -> impl Iterator<Item = &ExerciseReport> {
        self.report.exercises.iter().filter(move |exercise| exercise.status == status)
    }

    /// False where there was nothing to grade, which is not a zero.
    pub fn has_a_score(&self) -> bool {
        let mut statuses = self.report.exercises.iter().map(|exercise| exercise.status);
        statuses.any(|status| !matches!(status, Status::Missing | Status::Refused))
    }

    /// Whether its 0 may stand for work that was never graded.
    pub fn holds_back(&self, exercise: &ExerciseReport) -> bool {
        let may_hide_work = !self.unused.is_empty() || !self.problems.is_empty();
        exercise.status == Status::Refused || (exercise.score == 0 && may_hide_work)
    }

    pub fn is_of_the_first_release(&self) -> bool {
        self.work.is_none()
    }

    pub fn is_doubtful(&self) -> bool {
        let mut checks = self.report.exercises.iter().flat_map(|exercise| &exercise.checks);
        checks.any(|check| check.finding.status.is_doubtful())
    }

    /// What was wrong or odd about the student's files.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.problems.clone();
        for exercise in &self.report.exercises {
            let refusal = exercise.stopped.iter().filter(|reason| reason.status == Status::Refused);
            for reason in refusal.map(|reason| &reason.message).chain(&exercise.notes) {
                if *reason != self.problems.join(" ") {
                    remarks.push(format!("{}: {reason}", exercise.name));
                }
            }
        }
        remarks.extend(self.what_is_lacking());
        remarks
    }

    /// The answers that were not found, and the files that may be them.
    pub fn what_is_lacking(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        let missing: Vec<_> = self.exercises_that_are(Status::Missing).map(|e| &*e.name).collect();
        if missing.len() == self.report.exercises.len() {
            let folder = Layout::of("NAME").answer_folder();
            remarks.push(format!("No answer was found. Each belongs in `{folder}/lib.rs`."));
        } else if !missing.is_empty() {
            remarks.push(format!("No answer was found for {}.", missing.join(", ")));
        }
        if self.report.exercises.iter().any(|exercise| exercise.score == 0) {
            remarks.extend(not_used(&self.unused));
        }
        remarks
    }
}
