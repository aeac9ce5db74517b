//! `trace`: draw what happened in one check.

use super::{Conclusion, Context};
use crate::error::Result;
use crate::format::terminal;
use crate::learner::Tracer;
use crate::pipeline::Owner;
use crate::sandbox::Confinement;
use crate::submission::Taken;

#[derive(clap::Args)]
pub struct Args {
    exercise: String,
    /// The check, or a part of its name [default: the first that fails, or the first]
    check: Option<String>,
    /// Trace the reference in place of your answer
    #[arg(long)]
    solutions: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let exercise = course.exercise(&self.exercise)?;
        let (taken, owner) = if self.solutions {
            course.require_solutions()?;
            (Taken::from_reference(&exercise)?, Owner::Course)
        } else {
            (Taken::from_working_copy(&exercise)?, Owner::Learner)
        };
        let grader = context.grader(&course, Confinement::None)?;
        let tracer = Tracer { grader: &grader, exercise: &exercise, taken: &taken, owner: &owner };
        context.print(&terminal::traced(
            &tracer.run(self.check.as_deref())?,
            &context.paths(&course),
        ))?;
        Ok(Conclusion::Success)
    }
}
