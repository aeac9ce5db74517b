//! A learner's working copy: their answers, hints and backups.
//!
//! No progress is stored. It follows from the answers, so it cannot drift.

mod backup;
pub mod hints;
mod tracer;
mod update;

use std::time::SystemTime;

use walkdir::WalkDir;

pub use self::backup::{reset, restore};
pub use self::tracer::Tracer;
pub use self::update::{Plan, finish_update, update};
use crate::course::Exercise;
use crate::error::Result;
use crate::pipeline::{Grader, Owner, Reuse};
use crate::report::ExerciseReport;
use crate::submission::{Answer, Taken};

pub fn answers(exercises: &[Exercise]) -> Result<Vec<(&Exercise, Taken)>> {
    exercises.iter().map(|exercise| Ok((exercise, Taken::from_working_copy(exercise)?))).collect()
}

/// An answer that cannot be read may hold work, so it is not untouched.
pub fn is_untouched(exercise: &Exercise) -> bool {
    let taken = Taken::from_working_copy(exercise);
    taken.is_ok_and(
        |taken| matches!(taken.answer, Answer::Files(files) if files == exercise.starter),
    )
}

/// Where the learner is: at the answer that they saved last, or, if that one
/// passes, at the next that does not.
pub fn current(exercises: &[Exercise], grader: &Grader) -> Result<usize> {
    let latest = last_edited(exercises);
    for index in (latest..exercises.len()).chain(0..latest) {
        if !report_on(&exercises[index], grader)?.has_passed() {
            return Ok(index);
        }
    }
    Ok(latest)
}

pub fn report_on(exercise: &Exercise, grader: &Grader) -> Result<ExerciseReport> {
    grader.grade(exercise, &Taken::from_working_copy(exercise)?, &Owner::Learner, Reuse::Cached)
}

/// The exercise whose answer was saved last, or the first if none is begun.
pub fn last_edited(exercises: &[Exercise]) -> usize {
    let begun = (0..exercises.len()).filter(|&index| !is_untouched(&exercises[index]));
    begun.max_by_key(|&index| last_saved(&exercises[index])).unwrap_or(0)
}

fn last_saved(exercise: &Exercise) -> Option<SystemTime> {
    let files = WalkDir::new(exercise.root.join(exercise.answer_folder())).into_iter().flatten();
    files.filter_map(|file| file.metadata().ok()?.modified().ok()).max()
}
