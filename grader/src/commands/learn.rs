//! A learner's small commands: `list`, `prepare`, `hint`, `solution` and `reset`.

use super::{Conclusion, Context};
use crate::course::Exercise;
use crate::error::Result;
use crate::files::relative;
use crate::format::text::terminal_width;
use crate::format::{comparison, terminal, wording};
use crate::learner;
use crate::learner::hints::Given;
use crate::pipeline::{Owner, Reuse};
use crate::sandbox::Confinement;
use crate::submission::Taken;

pub fn list(context: &Context) -> Result<Conclusion> {
    let course = context.course()?;
    let exercises = course.select(&[])?;
    let grader = context.grader(&course, Confinement::None)?;
    let report = context.progress.during("Grading", exercises.len(), |step| {
        grader.report(&learner::answers(&exercises)?, &Owner::Learner, step)
    })?;
    let parts: Vec<_> = exercises.iter().map(|exercise| exercise.settings.part.as_str()).collect();
    context.print(&terminal::contents(&wording::report(&report), &parts))?;
    context.print(&terminal::routes(&exercises))?;
    Ok(Conclusion::Success)
}

pub fn prepare(context: &Context) -> Result<Conclusion> {
    let course = context.course()?;
    let grader = context.grader(&course, Confinement::None)?;
    course.select(&[])?.iter().try_for_each(|exercise| grader.prepare(exercise))?;
    Ok(Conclusion::Success)
}

#[derive(clap::Args)]
pub struct HintArgs {
    /// [default: the one that you are working on]
    exercise: Option<String>,
}

impl HintArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let (exercise, report) =
            match self.exercise.map(|name| course.exercise(&name)).transpose()? {
                // With one stage, no verdict is needed to choose the hints.
                Some(exercise) if exercise.stages.len() == 1 => (exercise, None),
                named => {
                    let grader = context.grader(&course, Confinement::None)?;
                    let exercise = match named {
                        Some(exercise) => exercise,
                        None => {
                            let mut exercises = course.select(&[])?;
                            exercises.swap_remove(learner::current(&exercises, &grader)?)
                        }
                    };
                    let report = learner::report_on(&exercise, &grader)?;
                    (exercise, Some(report))
                }
            };
        let outcome = report.as_ref().map(|report| &report.outcome);
        let Given { stage, hints } = learner::hints::give_next(&exercise, outcome)?;
        context.print(&terminal::hints(&exercise, stage, hints))?;
        Ok(Conclusion::Success)
    }
}

#[derive(clap::Args)]
pub struct SolutionArgs {
    exercise: String,
    /// Show it though your answer does not pass yet
    #[arg(long)]
    force: bool,
    /// Compare the reference with your answer, in place of the debrief
    #[arg(long)]
    diff: bool,
}

impl SolutionArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let exercise = course.exercise(&self.exercise)?;
        course.require_solutions()?;
        let taken = Taken::from_working_copy(&exercise)?;
        if !self.force {
            let grader = context.grader(&course, Confinement::None)?;
            if !grader.grade(&exercise, &taken, &Owner::Learner, Reuse::Cached)?.has_passed() {
                let name = &exercise.name;
                context.print(&format!(
                    "{name} does not pass yet. Try `cargo xtask hint {name}` first, or\n\
                     `cargo xtask solution {name} --force` if you insist.\n"
                ))?;
                return Ok(Conclusion::FellShort);
            }
        }

        let reference = exercise.reference()?;
        context.print(&if self.diff {
            comparison::answers(&taken.into_files(), &reference, terminal_width())
        } else {
            terminal::solution(exercise.debrief()?.as_deref(), &reference)
        })?;
        Ok(Conclusion::Success)
    }
}

#[derive(clap::Args)]
pub struct ResetArgs {
    exercise: String,
    /// Bring the latest backup back, in place of the starter
    #[arg(long)]
    undo: bool,
}

impl ResetArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let exercise = course.exercise(&self.exercise)?;
        let Exercise { name, .. } = &exercise;
        let (backup, now) = if self.undo {
            (learner::restore(&exercise)?, "its latest backup")
        } else {
            let backup = learner::reset(&exercise)?;
            learner::hints::start_over(&exercise)?;
            (backup, "its starter")
        };
        context.print(&format!("{name} is back at {now}.\n"))?;
        if let Some(backup) = backup {
            let backup = context.paths(&course).in_course(&relative(&backup, &course.root));
            context.print(&format!(
                "Your answer is kept in {backup}\n`cargo xtask reset {name} --undo` brings it back.\n"
            ))?;
        }
        Ok(Conclusion::Success)
    }
}
