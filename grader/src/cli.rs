//! The command line, and the exit codes.

use std::io::Write as _;
use std::panic;
use std::process::ExitCode;

use clap::{CommandFactory as _, FromArgMatches as _, Parser, Subcommand};

use crate::commands::{self, Conclusion, Context, Globals};
use crate::error::{Error, Result};
use crate::format::style::{BAD, paint};
use crate::format::text::printable;

const FELL_SHORT: u8 = 1;
const COULD_NOT_GRADE: u8 = 2;
/// What a shell reports for Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Graded exercises in async Rust.
///
/// Name an exercise as `6`, `06`, `sleep`, `06_sleep` or a path inside it, and several as `1-3` or `4,6`.
#[derive(Parser)]
#[command(name = "wakelab", version)]
pub struct Cli<C: Subcommand = Command> {
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: C,
}

#[derive(Subcommand)]
pub enum Command {
    /// Score answers. Exits 0 on full marks, 1 below them, and 2 if it could not grade
    Grade(commands::grade::Args),
    /// Grade on every save, with hints and traces a key away
    Watch(commands::watch::Args),
    /// Show every exercise with its state and score, and the routes through them
    List,
    /// Give one more hint
    Hint(commands::learn::HintArgs),
    /// Draw the polls and wakes of one check
    Trace(commands::trace::TraceArgs),
    /// Run an exercise's demo on your answer
    Run(commands::trace::RunArgs),
    /// Show the debrief and the reference, once you pass
    Solution(commands::learn::SolutionArgs),
    /// Bring the starter back, and keep your answer as a backup
    Reset(commands::learn::ResetArgs),
    /// Take a newer copy of the course, and keep your answers
    Update(commands::update::Args),
    /// Build the exercises' dependencies now, so that grading needs no network
    Prepare,
    #[cfg(feature = "teaching")]
    #[command(flatten)]
    Teaching(commands::teaching::Command),
}

impl<C: Subcommand> Cli<C> {
    /// Reads the command line of a program that its user knows as `name`.
    pub fn parse_as(name: &'static str) -> Self {
        let matches = Self::command().bin_name(name).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

impl Cli {
    pub fn run(self) -> ExitCode {
        // A panic has printed its own message. It is a fault of the grader like any other.
        let Ok(result) = panic::catch_unwind(|| self.dispatch()) else {
            return COULD_NOT_GRADE.into();
        };
        match result {
            Ok(Conclusion::Success) => ExitCode::SUCCESS,
            Ok(Conclusion::FellShort) => FELL_SHORT.into(),
            Err(Error::Interrupted) => INTERRUPTED.into(),
            Err(error) => {
                let text = printable(error.to_string().trim_end());
                // Unlike `eprintln!`, this does not panic when the terminal has closed.
                let _ = writeln!(anstream::stderr(), "{} {text}", paint(BAD, "error:"));
                COULD_NOT_GRADE.into()
            }
        }
    }

    fn dispatch(self) -> Result<Conclusion> {
        let context = &Context::new(self.globals)?;
        let result = match self.command {
            Command::Grade(args) => args.run(context),
            Command::Watch(args) => args.run(context),
            Command::Hint(args) => args.run(context),
            Command::Trace(args) => args.run(context),
            Command::Run(args) => args.run(context),
            Command::Solution(args) => args.run(context),
            Command::Reset(args) => args.run(context),
            Command::Update(args) => args.run(context),
            Command::List => commands::learn::list(context),
            Command::Prepare => commands::learn::prepare(context),
            #[cfg(feature = "teaching")]
            Command::Teaching(command) => command.run(context),
        };
        result.map_err(|error| context.explain(error))
    }
}
