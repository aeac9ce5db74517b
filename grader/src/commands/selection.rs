//! Choosing exercises, by name or by assignment.

use crate::assignment::Assignment;
use crate::course::{Course, Exercise};
use crate::error::Result;

#[derive(clap::Args)]
pub struct Selection {
    /// The exercises and the deadline in `assignments/NAME.toml`
    #[arg(long, value_name = "NAME", conflicts_with = "exercises")]
    assignment: Option<String>,
    /// Only these, such as `sleep`, `1-3` or `4,6`; it may be repeated [default: all]
    #[arg(long = "exercise", value_name = "EXERCISE")]
    exercises: Vec<String>,
}

impl Selection {
    pub fn of(&self, course: &Course) -> Result<(Option<Assignment>, Vec<Exercise>)> {
        chosen(course, &self.exercises, self.assignment.as_deref())
    }
}

pub fn chosen(
    course: &Course,
    exercises: &[String],
    assignment: Option<&str>,
) -> Result<(Option<Assignment>, Vec<Exercise>)> {
    let Some(name) = assignment else { return Ok((None, course.select(exercises)?)) };
    let (assignment, exercises) = Assignment::load(course, name)?;
    Ok((Some(assignment), exercises))
}
