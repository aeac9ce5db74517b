//! Grading a class: who sent what, a record for each student, and the files
//! that a teacher takes away.
//!
//! Everything but the records is derived from the records. That is what lets a
//! killed run resume, and shards be merged into what one run gives.

mod bulk;
mod copies;
mod gradebook;
mod identity;
mod layout;
mod members;
mod merge;
mod names;
mod output;
mod page;
mod roster;
mod run;
mod sheet;
mod summary;

use serde::{Deserialize, Serialize};

pub use self::members::{Class, Member, Student};
pub use self::merge::merge;
pub use self::output::Output;
pub use self::roster::{Columns, Roster};
pub use self::run::{Run, Shard};
pub use self::summary::Summary;
use crate::course::Exercise;
use crate::digest::digest;
use crate::error::Result;
use crate::pipeline::{Grader, Owner};
use crate::report::Report;
use crate::submission::{Answer, Submission};
use crate::verdict::Status;

/// The teacher's report on one student.
#[derive(Serialize, Deserialize)]
pub struct Record {
    student: String,
    /// A digest of all that the rest follows from.
    inputs: String,
    /// What was wrong with the submission as a whole.
    problems: Vec<String>,
    /// The exercises whose answer is our reference.
    copies_of_reference: Vec<String>,
    #[serde(flatten)]
    report: Report,
}

/// Writes one student's record, feedback and answers, unless they are up to date.
pub fn grade(
    member: &Member,
    exercises: &[Exercise],
    grader: &Grader,
    run: &Run,
    output: &Output,
) -> Result<()> {
    let student = &member.student;
    let Submission { answers, mut problems } = Submission::take(&member.uploads, exercises)?;
    problems.extend_from_slice(&member.problems);
    let taken: Vec<_> = answers.iter().map(|(_, taken)| taken).collect();
    let inputs = digest((&student.name, &taken, &problems, &run.produced_by, &run.references));
    if output.stored(student).is_some_and(|record| record.inputs == inputs && !record.is_doubtful())
    {
        return Ok(());
    }

    let (mut reports, mut copies_of_reference, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for (exercise, taken) in &answers {
        let report = grader.grade(exercise, taken, &Owner::Student)?;
        if let Answer::Files(answer) = &taken.answer
            && report.status != Status::Untouched
        {
            files.push((exercise.name.as_str(), answer));
            if run.references.get(&exercise.name) == Some(&copies::fingerprint(answer)) {
                copies_of_reference.push(exercise.name.clone());
            }
        }
        reports.push(report);
    }
    let report = Report::new(run.produced_by.clone(), reports);
    let record =
        Record { student: student.name.clone(), inputs, problems, copies_of_reference, report };
    output.store(student, &record, &files)
}

impl Record {
    fn is_doubtful(&self) -> bool {
        let mut checks = self.report.exercises.iter().flat_map(|exercise| &exercise.checks);
        checks.any(|check| check.verdict.status.is_doubtful())
    }
}
