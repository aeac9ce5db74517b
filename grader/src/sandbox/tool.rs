//! Running a compiler, or another tool.

use std::io::{ErrorKind, PipeWriter};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::{
    Exit, Policy, Process, Received, Role, Stall, Stopwatch, Vigil, ceilings, is_portable,
};
use crate::error::{Error, Result};
use crate::fault::Fault;
use crate::limits::{BUILD_CPU, BUILD_MEMORY, Limit, MIB, OUTPUT};
use crate::parallel::Cancel;

/// It waits for nothing but its linker. The kernel counts its CPU time, so one that takes
/// this long in all is not getting any.
const WITH_A_COMPILER: Patience =
    Patience { idle: Duration::from_secs(20), in_all: BUILD_CPU.saturating_mul(15) };
/// It may wait for another cargo's lock, and a build may be of any size.
const WITH_CARGO: Patience = Patience { idle: Duration::from_secs(10 * 60), in_all: Duration::MAX };

/// How long a tool may take before that is a fault.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// With none of its threads running.
    pub idle: Duration,
    pub in_all: Duration,
}

/// A tool that has been started. Dropping it ends the process.
pub struct Tool {
    name: String,
    process: Process,
    role: Role,
    patience: Patience,
    /// Standard output and standard error together.
    output: Vec<u8>,
    ending: Option<Ending>,
}

#[derive(Clone, Copy)]
enum Ending {
    Exited,
    Over(Limit),
}

pub struct Finished {
    /// Never [`Exit::Killed`], which is a fault.
    pub exit: Exit,
    pub output: String,
}

impl Tool {
    pub fn start(command: Command, policy: Policy<'_>) -> Result<Self> {
        let patience = if policy.role == Role::Trusted { WITH_CARGO } else { WITH_A_COMPILER };
        Self::start_with(command, policy, patience, None)
    }

    pub(super) fn start_with(
        command: Command,
        policy: Policy<'_>,
        patience: Patience,
        stdout: Option<PipeWriter>,
    ) -> Result<Self> {
        let name = name_of(&command);
        let is_from_path = Path::new(command.get_program()).is_relative();
        let process =
            Process::spawn(command, policy, stdout).map_err(|error| match error.kind() {
                // For any other, it may be a folder that is missing.
                ErrorKind::NotFound if is_from_path => Fault::tool(
                    format!("could not find {name}; is Rust installed?"),
                    error.to_string(),
                ),
                _ => Fault::unstarted(&name, &error),
            })?;
        Ok(Self { name, process, role: policy.role, patience, output: Vec::new(), ending: None })
    }

    /// Ends the tool's input, and lets it run until its output so far `is_enough`.
    /// Gives that output, or nothing if the tool ended first.
    pub fn run_until(
        &mut self,
        is_enough: impl Fn(&[u8]) -> bool,
        cancel: &Cancel,
    ) -> Result<Option<String>> {
        let (mut stopwatch, mut vigil) = (Stopwatch::start(), Vigil::default());
        self.process.hang_up();
        while self.ending.is_none() {
            cancel.check()?;
            let waited = stopwatch.lap();
            self.ending = match self.process.receive(&mut self.output, Duration::from_millis(10))? {
                Received::Closed => Some(Ending::Exited),
                Received::Output if is_enough(&self.output) => return Ok(Some(self.text())),
                _ if self.role == Role::Trusted => None,
                _ if self.output.len() > OUTPUT => Some(Ending::Over(Limit::Output)),
                _ if is_portable() && waited > BUILD_CPU * 9 => Some(Ending::Over(Limit::Wall)),
                _ => None,
            };
            vigil.watch(&self.process, waited);
            let Patience { idle, in_all } = self.patience;
            let stall = vigil.stall(idle).or((waited > in_all).then_some(Stall::Overdue(in_all)));
            if let (None, Some(stall)) = (self.ending, stall) {
                return Err(self.stalled(stall));
            }
        }
        Ok(None)
    }

    /// Ends the tool's input, and lets it run to its end.
    pub fn finish(mut self, cancel: &Cancel) -> Result<Finished> {
        self.run_until(|_| false, cancel)?;
        let output = self.text();
        match (self.ending, self.process.end()?) {
            (Some(Ending::Over(limit)), _) => Ok(Finished { exit: Exit::Over(limit), output }),
            (_, Exit::Killed(signal)) => Err(Fault::killed(self.name, signal).into()),
            (_, exit) => Ok(Finished { exit, output }),
        }
    }

    fn stalled(&self, stall: Stall) -> Error {
        // An answer has a say in what its compiler prints, and none in why that stalled.
        let output = if self.role == Role::Trusted { self.text() } else { String::new() };
        failure(format!("{} {stall}", self.name), output)
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned()
    }
}

pub(super) fn name_of(command: &Command) -> String {
    format!("`{}`", Path::new(command.get_program()).display())
}

/// A tool that is short of memory may crash or hang without a word, so this names a low limit.
pub(super) fn failure(mut problem: String, output: String) -> Error {
    if let Some(most) = ceilings().address_space.filter(|&most| most < BUILD_MEMORY) {
        problem += &format!(" under a limit of {} MiB (`ulimit -v` or `-d`)", most / MIB);
    }
    Fault::tool(problem, output).into()
}
