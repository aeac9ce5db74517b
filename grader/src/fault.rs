//! What the machine, the course or the grader got wrong.
//!
//! A fault travels as an error. Only an outcome can be scored or cached, and
//! nothing turns a fault into one.

use std::io;
use std::path::PathBuf;

use crate::limits::Resource;
use crate::protocol::VERSION;

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("{problem}\n{output}")]
    Tool { problem: String, output: String },

    #[error(
        "Rust cannot find its linker. Install `build-essential` or `gcc` on Linux, run \
         `xcode-select --install` on macOS, or add Visual Studio's C++ build tools on Windows."
    )]
    NoLinker,

    #[error("{process} was ended from outside ({signal}){guess}")]
    Killed { process: String, signal: String, guess: &'static str },

    #[error("{process} was ended by this machine's limit on {what}; raise `ulimit {setting}`")]
    LowLimit { process: &'static str, what: &'static str, setting: &'static str },

    #[error("this machine cannot give {process} {promised}: {cause}")]
    Shortage { process: &'static str, promised: String, cause: io::Error },

    #[error("{} vanished while it was in use", .0.display())]
    Vanished(PathBuf),

    #[error("could not make a loopback socket for a check: {0}")]
    Socket(io::Error),

    #[error("the machine is too busy, or the grader was suspended, so nothing could be timed")]
    Stalled,

    #[error(
        "the check `{check}` of {exercise} is broken: the course's own {answer} fails it too. \
         `cargo xtask verify {exercise}` says how.\n{output}"
    )]
    BrokenCheck { exercise: String, check: String, answer: &'static str, output: String },

    #[error(
        "this grader speaks version {VERSION} of the protocol, and the course's kit speaks version {0}. \
         Grade with the course's own `cargo xtask`, or `update` the course from a newer copy."
    )]
    OtherKit(u32),
}

impl Fault {
    /// A tool failed, and `output` is what it printed.
    pub fn tool(problem: impl Into<String>, output: impl Into<String>) -> Self {
        let output = output.into();
        let lacks_linker = |line: &str| line.contains("linker `") && line.contains("` not found");
        if output.lines().any(lacks_linker) {
            return Self::NoLinker;
        }
        // A gradebook has room for the first line only.
        Self::Tool { problem: problem.into() + cause_in(&output), output }
    }

    pub fn unstarted(process: &str, error: &io::Error) -> Self {
        let said = error.to_string();
        let problem = format!("could not start {process}{}: {said}", cause_in(&said));
        Self::Tool { problem, output: String::new() }
    }

    pub fn killed(process: impl Into<String>, signal: String) -> Self {
        // The kernel sends no other signal when memory runs out.
        let guess =
            if signal.contains("SIGKILL") { "; the machine may be short of memory" } else { "" };
        Self::Killed { process: process.into(), signal, guess }
    }
}

/// A clause that names what `text`, in the words of the system, says has run out.
pub fn cause_in(text: &str) -> &'static str {
    match Resource::lacking_in(text) {
        Some(Resource::OpenFiles) => ", for want of open files",
        Some(Resource::Threads) => ", for want of threads or of memory for them",
        Some(Resource::Memory) => ", for want of memory",
        Some(Resource::Disk) => ", since a disk is full or failing",
        Some(Resource::FileSize) => ", since a file outgrew the file-size limit (`ulimit -f`)",
        None => "",
    }
}
