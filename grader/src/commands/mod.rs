//! What every command shares. The modules hold the commands, small ones together.

mod early;
pub mod grade;
pub mod learn;
mod progress;
mod selection;
#[cfg(feature = "teaching")]
pub mod teaching;
pub mod trace;
pub mod update;
pub mod watch;

use std::io::{self, IsTerminal as _, Write as _};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{env, thread};

use self::progress::ProgressBar;
use crate::course::Course;
use crate::error::{Error, Result};
use crate::files::canonical;
use crate::format::links::Links;
use crate::format::paths::Paths;
use crate::learner;
use crate::parallel::Cancel;
use crate::pipeline::{Grader, Options};
use crate::sandbox::{self, Confinement};

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Globals {
    /// The course [default: found from the working folder upward]
    #[arg(long, global = true, value_name = "DIR")]
    pub course: Option<PathBuf>,
    /// Where to build and cache [default: target/wakelab in the course]
    #[arg(long, global = true, value_name = "DIR", env = "WAKELAB_BUILD_DIR")]
    pub build_dir: Option<PathBuf>,
    /// How many cores to use [default: all]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(clap::Args)]
pub struct SandboxArgs {
    /// Run submissions with no sandbox. Only for a machine that is itself disposable
    #[arg(long)]
    unconfined: bool,
    /// With --unconfined, as root: build and run answers as this user
    #[arg(long, value_name = "USER", requires = "unconfined")]
    run_as: Option<String>,
}

impl SandboxArgs {
    fn for_submissions(&self) -> Result<Confinement> {
        sandbox::require_own_system()?;
        self.confinement()
    }

    fn confinement(&self) -> Result<Confinement> {
        Ok(match &self.run_as {
            Some(name) => Confinement::OtherUser(sandbox::user_named(name).map_err(Error::Usage)?),
            None if self.unconfined => Confinement::None,
            None => Confinement::Full,
        })
    }
}

pub enum Conclusion {
    Success,
    FellShort,
}

impl Conclusion {
    fn success_if(condition: bool) -> Self {
        if condition { Self::Success } else { Self::FellShort }
    }
}

pub struct Context {
    globals: Globals,
    working_folder: PathBuf,
    cancel: Cancel,
    progress: ProgressBar,
}

impl Context {
    pub fn new(globals: Globals) -> Result<Self> {
        let cancel = Cancel::default();
        // Each job then ends its own processes, and tidies up as it unwinds.
        sandbox::REQUESTS_TO_STOP.iter().try_for_each(|&signal| cancel.on_signal(signal))?;
        sandbox::bear_low_limits()?;
        let working_folder = canonical(&env::current_dir()?)?;
        Ok(Self { globals, working_folder, cancel, progress: ProgressBar::new() })
    }

    /// Whatever fails after a signal to stop, such as a tool that got it too, is no news.
    pub fn explain(&self, error: Error) -> Error {
        self.cancel.check().err().unwrap_or(error)
    }

    fn course(&self) -> Result<Course> {
        let start = self.globals.course.as_ref().unwrap_or(&self.working_folder);
        if let Some(summary) = learner::finish_update(start)? {
            eprint!("Finished an update that was cut short.\n{summary}");
        }
        Course::find(start)
    }

    fn options(&self, course: &Course, confinement: Confinement) -> Options {
        let all_cores = || thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        let progress = self.progress.clone();
        Options {
            build_folder: self
                .globals
                .build_dir
                .clone()
                .unwrap_or(course.root.join("target/wakelab")),
            jobs: self.globals.jobs.unwrap_or_else(all_cores),
            confinement,
            cancel: self.cancel.clone(),
            quit: self.cancel.clone(),
            on_progress: Box::new(move |event| progress.show(&event)),
        }
    }

    fn grader(&self, course: &Course, confinement: Confinement) -> Result<Grader> {
        Grader::new(course, self.options(course, confinement))
    }

    /// For the course's own answers, which must work in the sandbox where there is one.
    fn grader_confined_if_possible(&self, course: &Course) -> Result<Grader> {
        match self.grader(course, Confinement::Full) {
            Err(Error::CannotConfine(_)) => self.grader(course, Confinement::None),
            grader => grader,
        }
    }

    fn paths(&self, course: &Course) -> Paths {
        Paths::new(&course.root, &course.root, &self.working_folder)
    }

    fn wrote(&self, what: &str, path: &Path) -> Result<Conclusion> {
        self.print(&format!("Wrote {what} to {}\n", path.display()))?;
        Ok(Conclusion::Success)
    }

    fn links(&self) -> Links {
        if io::stdout().is_terminal() {
            Links::from_folder(&self.working_folder)
        } else {
            Links::default()
        }
    }

    /// Writes to standard output, with colours and links only where those are wanted.
    fn print(&self, text: &str) -> Result<()> {
        let text = self.links().add_to(text);
        match self.progress.suspend(|| anstream::stdout().write_all(text.as_bytes())) {
            // The reader, such as `head`, has seen all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => Ok(written?),
        }
    }
}
