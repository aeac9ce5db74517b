//! `trace` and `run`: see what happens in one check, or in an exercise's demo.

use std::ffi::OsString;
use std::path::PathBuf;

use super::{Conclusion, Context};
use crate::course::{Course, Exercise, Layout};
use crate::error::{Error, Result};
use crate::files;
use crate::format::{terminal, timeline};
use crate::learner::Tracer;
use crate::pipeline::Owner;
use crate::report::Traced;
use crate::sandbox::Confinement;
use crate::submission::Taken;

#[derive(clap::Args)]
pub struct TraceArgs {
    exercise: String,
    /// The check, or a part of its name [default: the first that fails, or the first]
    check: Option<String>,
    #[command(flatten)]
    shared: SharedArgs,
}

#[derive(clap::Args)]
pub struct RunArgs {
    exercise: String,
    /// Also draw its polls and wakes. It must end by itself, and reads no input
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    shared: SharedArgs,
    /// For the demo
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

#[derive(clap::Args)]
struct SharedArgs {
    /// Write the trace to this file, as a page to step through
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Leave the answer's source out of the page, so that it can be published
    #[arg(long, requires = "html")]
    no_source: bool,
    /// Use the reference in place of your answer
    #[arg(long)]
    solutions: bool,
}

impl TraceArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        self.shared.with_tracer(context, &self.exercise, |course, tracer| {
            self.shared.show(context, course, tracer.check(self.check.as_deref())?)?;
            Ok(Conclusion::Success)
        })
    }
}

impl RunArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        self.shared.with_tracer(context, &self.exercise, |course, tracer| {
            if self.trace || self.shared.html.is_some() {
                let traced = tracer.demo(&self.arguments)?;
                let has_ended_well = traced.result.as_ref().is_ok_and(|verdict| verdict.is_pass());
                self.shared.show(context, course, traced)?;
                return Ok(Conclusion::success_if(has_ended_well));
            }
            match tracer.run_demo(&self.arguments)? {
                Ok(status) => Ok(Conclusion::success_if(status.success())),
                Err(unbuilt) => {
                    context.print(&terminal::traced(&unbuilt, &context.paths(course)))?;
                    Ok(Conclusion::FellShort)
                }
            }
        })
    }
}

impl SharedArgs {
    fn with_tracer(
        &self,
        context: &Context,
        exercise: &str,
        work: impl FnOnce(&Course, Tracer<'_>) -> Result<Conclusion>,
    ) -> Result<Conclusion> {
        let course = &context.course()?;
        let exercise = &course.exercise(exercise)?;
        let (taken, owner) = &self.answer(course, exercise)?;
        let grader = &context.grader(course, Confinement::None)?;
        work(course, Tracer { grader, exercise, taken, owner })
    }

    fn answer(&self, course: &Course, exercise: &Exercise) -> Result<(Taken, Owner)> {
        if !self.solutions {
            return Ok((Taken::from_working_copy(exercise)?, Owner::Learner));
        }
        course.require_solutions()?;
        Ok((Taken::from_reference(exercise)?, Owner::Course))
    }

    fn show(&self, context: &Context, course: &Course, mut traced: Traced) -> Result<()> {
        let Some(page) = &self.html else {
            return context.print(&terminal::traced(&traced, &context.paths(course)));
        };
        // A slip of the shell's completion must not put a page in place of an answer.
        if files::exists(page)? && page.extension().is_none_or(|end| end != "html" && end != "htm")
        {
            return Err(Error::file(
                page,
                "this file exists and is no web page, so it was left alone",
            ));
        }
        if self.no_source {
            traced.sources.0.retain(|file, _| file == Layout::DEMO);
        }
        files::write_atomically(page, timeline::page::render(&traced))?;
        context.wrote("the trace", page).map(drop)
    }
}
