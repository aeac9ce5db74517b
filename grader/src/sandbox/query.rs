//! Asking the toolchain something.

use std::io::{self, Read as _};
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::tool::{Patience, failure, name_of};
use super::{Exit, Finished, Policy, Tool};
use crate::error::Result;
use crate::fault::Fault;
use crate::parallel::Cancel;

/// It usually takes a moment, but rustup may first download a whole toolchain.
const PATIENCE: Patience =
    Patience { idle: Duration::from_secs(60), in_all: Duration::from_secs(30 * 60) };

/// What a command of the toolchain prints on standard output. If it fails, the error says `problem`.
pub fn output_of(command: Command, problem: &str, cancel: &Cancel) -> Result<String> {
    let name = name_of(&command);
    let unstarted = |error| Fault::unstarted(&name, &error);
    let (mut reader, writer) = io::pipe().map_err(unstarted)?;
    let (sender, printed) = mpsc::channel();
    let read = move || {
        let mut bytes = Vec::new();
        let _ = sender.send(reader.read_to_end(&mut bytes).map(|_| bytes));
    };
    thread::Builder::new().spawn(read).map_err(unstarted)?;

    let tool = Tool::start_with(command, Policy::TRUSTED, PATIENCE, Some(writer))?;
    let Finished { exit, output } = tool.finish(cancel)?;
    match exit {
        Exit::SUCCESS => {}
        Exit::Crashed(signal) => return Err(failure(format!("{name} crashed ({signal})"), output)),
        _ => return Err(failure(problem.into(), output)),
    }
    // Only a daemon that the tool left behind could still hold the pipe.
    let unclosed = |_| failure(format!("{name} ended, and its output did not"), output);
    Ok(String::from_utf8_lossy(&printed.recv_timeout(PATIENCE.idle).map_err(unclosed)??).into())
}
