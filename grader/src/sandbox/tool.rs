//! Running a compiler, or another tool.

use std::process::Command;
use std::time::{Duration, Instant};

use super::{BUILD_CPU, CAN_OBSERVE, Exit, Limit, OUTPUT, Policy, Process, Received, Role};
use crate::error::{Error, Result};
use crate::parallel::Cancel;

/// A tool that has been started. Dropping it ends the process.
pub struct Tool {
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
    pub succeeded: bool,
    pub limit: Option<Limit>,
    pub output: String,
}

impl Tool {
    pub fn start(command: Command, policy: Policy<'_>) -> Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        let process = Process::spawn(command, policy).map_err(|error| Error::Toolchain {
            problem: format!("could not start `{program}`: {error}"),
            output: String::new(),
        })?;
        Ok(Self { process, role: policy.role, output: Vec::new(), ending: None })
    }

    /// Ends the tool's input, and lets it run until its output so far `is_enough`.
    /// Gives that output, or nothing if the tool ended first.
    pub fn run_until(
        &mut self,
        is_enough: impl Fn(&[u8]) -> bool,
        cancel: &Cancel,
    ) -> Result<Option<String>> {
        // Where the kernel counts CPU time, this only has to end a tool that is blocked.
        let wall_limit = BUILD_CPU * if CAN_OBSERVE { 15 } else { 3 };
        let start = Instant::now();
        self.process.hang_up();
        while self.ending.is_none() {
            cancel.check()?;
            self.ending = match self.process.receive(&mut self.output, Duration::from_millis(10))? {
                Received::Closed => Some(Ending::Exited),
                Received::Output if is_enough(&self.output) => return Ok(Some(self.text())),
                _ if self.role == Role::Trusted => None,
                _ if self.output.len() > OUTPUT => Some(Ending::Over(Limit::Output)),
                _ if start.elapsed() > wall_limit => Some(Ending::Over(Limit::Wall)),
                _ => None,
            };
        }
        Ok(None)
    }

    /// Ends the tool's input, and lets it run to its end.
    pub fn finish(mut self, cancel: &Cancel) -> Result<Finished> {
        self.run_until(|_| false, cancel)?;
        let output = self.text();
        let exit = self.process.end()?;
        let limit = match (self.ending, &exit) {
            (Some(Ending::Over(limit)), _) | (_, &Exit::Over(limit)) => Some(limit),
            (_, Exit::Signal(_)) if super::ran_out_of_memory(&output) => Some(Limit::Memory),
            _ => None,
        };
        Ok(Finished { succeeded: limit.is_none() && matches!(exit, Exit::Code(0)), limit, output })
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned()
    }
}

/// What a quick command of the toolchain prints. If it fails, the error says `problem`.
pub fn output_of(command: &mut Command, problem: &str) -> Result<String> {
    let failed = |output| Error::Toolchain { problem: problem.into(), output };
    let output = command.output().map_err(|error| failed(error.to_string()))?;
    if !output.status.success() {
        return Err(failed(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
