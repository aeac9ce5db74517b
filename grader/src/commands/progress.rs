//! Progress on standard error, for work that takes a while.

use std::io::{self, IsTerminal as _, Write as _};
use std::time::Duration;

use indicatif::{ProgressDrawTarget, ProgressStyle};

use crate::format::text::counted;
use crate::pipeline::Progress;

#[derive(Clone)]
pub struct ProgressBar(indicatif::ProgressBar);

impl ProgressBar {
    pub fn new() -> Self {
        let template = "{prefix:>12.cyan.bold} [{bar:25}] {pos}/{len} {wide_msg}";
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        Self(indicatif::ProgressBar::hidden().with_style(style.progress_chars("=> ")))
    }

    /// Runs `work`, which calls its argument after each of its `steps`.
    pub fn during<T>(
        &self,
        verb: &'static str,
        steps: usize,
        work: impl FnOnce(&(dyn Fn() + Sync)) -> T,
    ) -> T {
        self.0.reset();
        self.0.set_prefix(verb);
        self.0.set_length(steps as u64);
        let result = work(&|| {
            self.0.inc(1);
            self.reveal_if_slow();
        });
        self.0.finish_and_clear();
        self.0.set_draw_target(ProgressDrawTarget::hidden());
        result
    }

    pub fn show(&self, progress: &Progress<'_>) {
        match progress {
            Progress::FirstFailure { .. } => {}
            Progress::Building(exercise) => self.0.set_message(exercise.name.clone()),
            Progress::Checked { exercise, done, total } => {
                self.0.set_message(format!(
                    "{}: {done} of {}",
                    exercise.name,
                    counted(*total, "check")
                ));
                self.reveal_if_slow();
            }
            Progress::BuildingDependencies(exercise) => {
                let line = format!("Building the dependencies of {}, once", exercise.name);
                if io::stderr().is_terminal() && self.is_at_work() {
                    self.reveal();
                    self.0.set_message(line);
                } else {
                    let _ = writeln!(io::stderr(), "{line}");
                }
            }
        }
    }

    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    /// Quick work is over before a bar would be of use.
    fn reveal_if_slow(&self) {
        if self.is_at_work() && self.0.elapsed() > Duration::from_millis(400) {
            self.reveal();
        }
    }

    fn is_at_work(&self) -> bool {
        !self.0.is_finished() && self.0.length().is_some()
    }

    fn reveal(&self) {
        if self.0.is_hidden() {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
