//! Running a compiler, or another tool.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::{CAN_OBSERVE, Exit, Policy, Process, Received, Role, Stopwatch};
use crate::error::Result;
use crate::fault::Fault;
use crate::limits::{BUILD_CPU, Limit, OUTPUT};
use crate::parallel::Cancel;

/// A tool that has been started. Dropping it ends the process.
pub struct Tool {
    name: String,
    process: Process,
    role: Role,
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
        let name = format!("`{}`", Path::new(command.get_program()).display());
        let process = Process::spawn(command, policy)
            .map_err(|error| Fault::tool(format!("could not start {name}: {error}"), ""))?;
        Ok(Self { name, process, role: policy.role, output: Vec::new(), ending: None })
    }

    /// Ends the tool's input, and lets it run until its output so far `is_enough`.
    /// Gives that output, or nothing if the tool ended first.
    pub fn run_until(
        &mut self,
        is_enough: impl Fn(&[u8]) -> bool,
        cancel: &Cancel,
    ) -> Result<Option<String>> {
        let mut stopwatch = Stopwatch::start();
        self.process.hang_up();
        while self.ending.is_none() {
            cancel.check()?;
            let waited = stopwatch.lap();
            self.ending = match self.process.receive(&mut self.output, Duration::from_millis(10))? {
                Received::Closed => Some(Ending::Exited),
                Received::Output if is_enough(&self.output) => return Ok(Some(self.text())),
                _ if self.role == Role::Trusted => None,
                _ if self.output.len() > OUTPUT => Some(Ending::Over(Limit::Output)),
                // The kernel counts its CPU time, so a tool that takes this long is not getting any.
                _ if CAN_OBSERVE && waited > BUILD_CPU * 15 => return Err(Fault::Stalled.into()),
                _ if !CAN_OBSERVE && waited > BUILD_CPU * 3 => Some(Ending::Over(Limit::Wall)),
                _ => None,
            };
        }
        Ok(None)
    }

    /// Ends the tool's input, and lets it run to its end.
    pub fn finish(mut self, cancel: &Cancel) -> Result<Finished> {
        self.run_until(|_| false, cancel)?;
        let output = self.text();
        match (self.ending, self.process.end()?) {
            (Some(Ending::Over(limit)), _) => Ok(Finished { exit: Exit::Over(limit), output }),
            (_, Exit::Killed(signal)) => Err(Fault::Killed { process: self.name, signal }.into()),
            (_, exit) => Ok(Finished { exit, output }),
        }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned()
    }
}

/// What a quick command of the toolchain prints. If it fails, the error says `problem`.
pub fn output_of(command: &mut Command, problem: &str) -> Result<String> {
    let output = command.output().map_err(|error| Fault::tool(problem, error.to_string()))?;
    if let Exit::Killed(signal) = Exit::of(output.status) {
        let process = format!("`{}`", Path::new(command.get_program()).display());
        return Err(Fault::Killed { process, signal }.into());
    }
    if !output.status.success() {
        return Err(Fault::tool(problem, String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
