//! The second stage: running one test in a process of its own, and seeing what it does.

mod monitor;
mod records;
mod sockets;
mod supervise;

use std::time::Duration;

pub use self::supervise::{Cut, Findings};
use super::compile::Program;
use super::machine::Machine;
use super::trial;
use crate::error::Result;
use crate::limits::Limit;

/// Gives findings that only the answer can have caused, or else a fault.
pub fn test(
    machine: &Machine,
    program: &Program,
    check: &str,
    time_limit: Duration,
) -> Result<Findings> {
    let run = || supervise::run(machine, program, check, time_limit);
    let turn = machine.turn_to_check();
    match run() {
        // The grader's other processes may have been in its way.
        Ok(first) if first.shortage.is_some() || first.cut == Some(Cut::Over(Limit::Wall)) => {}
        Err(error) if error.may_pass() => {}
        first => return first,
    }
    drop(turn);

    let _alone = machine.turn_alone();
    let second = run()?;
    if let Some(resource) = second.shortage {
        trial::for_a_check(&machine.ceilings, resource, &second.usage, &program.workroom)?;
    }
    Ok(second)
}
