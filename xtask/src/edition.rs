//! Which of two programs a command needs.
//!
//! A learner's first verdict waits for the grader to build, so their commands have a program
//! without the teachers' code and its libraries.

use std::ffi::OsString;

const LEARNERS_COMMANDS: [&str; 10] =
    ["grade", "hint", "list", "prepare", "reset", "run", "solution", "trace", "update", "watch"];
/// With this, `grade` is a teacher's command.
const FOR_A_SUBMISSION: &[u8] = b"--submission";

#[derive(Clone, Copy)]
pub enum Edition {
    Learners,
    Whole,
}

impl Edition {
    pub fn least_for(arguments: &[OsString]) -> Self {
        let is_learners = |command: &OsString| LEARNERS_COMMANDS.iter().any(|name| command == name);
        let names_a_submission =
            |argument: &OsString| argument.as_encoded_bytes().starts_with(FOR_A_SUBMISSION);
        if arguments.first().is_some_and(is_learners) && !arguments.iter().any(names_a_submission) {
            Self::Learners
        } else {
            Self::Whole
        }
    }

    /// They differ, since Windows cannot replace a program while it runs.
    pub fn program(self) -> &'static str {
        match self {
            Self::Learners => "wakelab-learner",
            Self::Whole => "wakelab-xtask",
        }
    }

    /// The name of the package that has its code, and that package's folder in the course.
    pub fn package(self) -> (&'static str, &'static str) {
        match self {
            Self::Learners => ("wakelab", "grader"),
            Self::Whole => ("xtask-tasks", "xtask/tasks"),
        }
    }

    pub fn main_source(self) -> &'static str {
        match self {
            Self::Learners => {
                r#"fn main() -> std::process::ExitCode { <wakelab::Cli>::parse_as("cargo xtask").run() }"#
            }
            Self::Whole => "use xtask_tasks::main;",
        }
    }
}
