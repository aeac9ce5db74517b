//! `watch`: grade on every save.

use std::sync::mpsc;

use super::{Conclusion, Context};
use crate::error::Result;
use crate::parallel::Cancel;
use crate::pipeline::{Grader, Options, Progress};
use crate::sandbox::Confinement;
use crate::watch::{Event, Stage, Watch};

#[derive(clap::Args)]
pub struct Args {
    /// Where to begin [default: the exercise that you are working on]
    exercise: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let first = self.exercise.map(|name| course.exercise(&name)).transpose()?;
        let (sender, events) = mpsc::channel();
        let (cancel, progress) = (Cancel::default(), sender.clone());
        let options = Options {
            cancel: cancel.clone(),
            on_progress: Box::new(move |stage| {
                let _ = progress.send(Event::Progress(match stage {
                    Progress::BuildingDependencies(_) => Stage::Dependencies,
                    Progress::Building(_) => Stage::Compiling,
                    Progress::Checked { done, total, .. } => Stage::Checking { done, total },
                }));
            }),
            ..context.options(&course, Confinement::None)
        };
        let watch = Watch {
            course: &course,
            grader: &Grader::new(&course, options)?,
            paths: &context.paths(&course),
            cancel_job: &cancel,
            quit: &context.cancel,
            sender,
        };
        watch.run(first.map(|exercise| exercise.name), &events)?;
        Ok(Conclusion::Success)
    }
}
