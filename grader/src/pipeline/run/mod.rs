//! The second phase: running one test in a process of its own, and seeing what it does.

mod findings;
mod monitor;
mod records;
mod sockets;
mod supervise;

use std::ffi::OsString;
use std::time::Duration;

pub use self::findings::{Cut, Findings};
pub use self::records::Heard;
use super::compile::Program;
use super::machine::Machine;
use super::trial;
use crate::error::Result;
use crate::limits::Limit;

/// One test of a program.
#[derive(Clone, Copy)]
pub struct Test<'a> {
    pub program: &'a Program,
    pub name: &'a str,
    pub arguments: &'a [OsString],
    pub time_limit: Duration,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Verdict,
    /// The kit keeps every step and finds its line, which is slower.
    Trace,
}

/// Gives findings that only the answer can have caused, or else a fault.
/// Of the checks that are waiting to start, that with the lowest `place` goes first.
pub fn test(machine: &Machine, test: Test<'_>, place: usize) -> Result<Findings> {
    let run = |core| supervise::run(machine, test, core);
    let core = machine.core_for_a_check(place);
    let turn = machine.turn_to_check();
    match run(Some(core)) {
        // The grader's other processes may have been in its way.
        Ok(first) if first.shortage.is_some() || first.cut == Some(Cut::Over(Limit::Wall)) => {}
        Err(error) if error.may_pass() => {}
        first => return first,
    }
    drop(turn);

    let _alone = machine.turn_alone();
    let second = run(None)?;
    if let Some(resource) = second.shortage {
        trial::for_a_check(&machine.ceilings, resource, &second.usage, &test.program.workroom)?;
    }
    Ok(second)
}
