//! `watch`: grade on every save.

use std::sync::mpsc;

use super::{Conclusion, Context};
use crate::error::Result;
use crate::parallel::Cancel;
use crate::pipeline::{Grader, Options, Progress};
use crate::sandbox::Confinement;
use crate::watch::{Event, Headway, Watch};

#[derive(clap::Args)]
pub struct Args {
    /// Where to begin [default: the exercise that you are working on]
    exercise: Option<String>,
    /// Go on only to the exercises of this route. `list` names the routes
    #[arg(long, value_name = "NAME")]
    route: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let first = self.exercise.map(|name| course.exercise(&name)).transpose()?;
        let (sender, events) = mpsc::channel();
        let (cancel, progress) = (Cancel::default(), sender.clone());
        let options = Options {
            cancel: cancel.clone(),
            on_progress: Box::new(move |headway| {
                let _ = progress.send(match headway {
                    Progress::BuildingDependencies(_) => Event::Progress(Headway::Dependencies),
                    Progress::Building(_) => Event::Progress(Headway::Compiling),
                    Progress::Checked { done, total, .. } => {
                        Event::Progress(Headway::Checking { done, total })
                    }
                    Progress::FirstFailure { so_far, .. } => {
                        Event::FirstFailure(so_far.clone().into())
                    }
                });
            }),
            ..context.options(&course, Confinement::None)
        };
        let watch = Watch {
            course: &course,
            route: self.route.as_deref(),
            grader: &Grader::new(&course, options)?,
            paths: &context.paths(&course),
            links: context.links(),
            cancel_job: &cancel,
            quit: &context.cancel,
            sender,
        };
        watch.run(first.map(|exercise| exercise.name), &events)?;
        Ok(Conclusion::Success)
    }
}
