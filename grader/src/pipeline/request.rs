//! What the phases are asked to do, and what they say as they go.

use std::path::PathBuf;

use crate::course::{Check, Exercise};
use crate::error::Result;
use crate::files::Sources;
use crate::verdict::Outcome;

/// One answer, to be held to its checks.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub exercise: &'a Exercise,
    pub answer: &'a Sources,
    pub owner: &'a Owner,
    /// The checks to build and run, where the others are of no interest.
    pub only: Option<&'a [&'a str]>,
}

/// Whose answer it is. The compiler's incremental state never passes between owners.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// The working copy.
    Learner,
    /// A starter, a reference, a mistake or an alternative.
    Course,
    /// The submission at this path, which may well be graded again.
    Submission(PathBuf),
    /// One of a class, graded once.
    Student,
}

pub enum Progress<'a> {
    BuildingDependencies(&'a Exercise),
    Building(&'a Exercise),
    /// One more check has its verdict.
    Checked {
        exercise: &'a Exercise,
        done: usize,
        total: usize,
    },
    /// A learner's answer has failed a check, and passed all before it. Others are still to come.
    FirstFailure {
        exercise: &'a Exercise,
        so_far: &'a Outcome,
    },
}

impl<'a> Request<'a> {
    pub fn new(exercise: &'a Exercise, answer: &'a Sources, owner: &'a Owner) -> Self {
        Self { exercise, answer, owner, only: None }
    }

    pub fn of_course(exercise: &'a Exercise, answer: &'a Sources) -> Self {
        Self::new(exercise, answer, &Owner::Course)
    }

    pub fn checks(&self) -> Result<Vec<&'a Check>> {
        let is_wanted =
            |check: &&Check| self.only.is_none_or(|only| only.contains(&check.name.as_str()));
        Ok(self.exercise.checks()?.iter().filter(is_wanted).collect())
    }
}
