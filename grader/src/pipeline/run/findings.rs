//! What became of one run of a test, and which of that is not the answer's doing.

use std::time::Duration;

use super::records::Heard;
use crate::fault::Fault;
use crate::limits::{Limit, Resource};
use crate::pipeline::trial::{Usage, fatal_allocation_in};
use crate::protocol::{self, Doing, Ending, Overdue};
use crate::sandbox::{Ceilings, Exit};

pub struct Findings {
    /// Why the grader ended it, if it did.
    pub cut: Option<Cut>,
    pub exit: Exit,
    pub heard: Heard,
    /// What the system seems to have refused a check that did not pass.
    pub shortage: Option<Resource>,
    /// It failed after a wait in which the check could only guess at its threads' states.
    pub is_a_guess: bool,
    pub usage: Usage,
    pub took: Duration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    Deadlock,
    Over(Limit),
}

impl Findings {
    pub(super) fn is_a_pass(&self) -> bool {
        self.cut.is_none() && matches!(self.heard.ending, Some(Ending::Passed { .. }))
    }

    pub(super) fn require_our_kit(&self) -> Result<(), Fault> {
        // The first kit has no greeting, and panics at an order that it cannot read.
        match self.heard.kit.or((self.exit == Exit::Code(101)).then_some(1)) {
            Some(version) if version != protocol::VERSION => Err(Fault::OtherKit(version)),
            _ => Ok(()),
        }
    }

    pub(super) fn require_no_kill(&self) -> Result<(), Fault> {
        match (self.cut, &self.heard.ending, &self.exit) {
            (None, None, Exit::Killed(signal)) => Err(Fault::killed("a check", signal.clone())),
            _ => Ok(()),
        }
    }

    pub(super) fn require_a_start(&self) -> Result<(), Fault> {
        if self.heard.started {
            return Ok(());
        }
        Err(Fault::tool("a check could not get started", &self.heard.observed.output))
    }

    /// A process that has crashed can hang, or run out of time, while it says where.
    pub(super) fn see_through_a_hung_crash(&mut self) {
        let is_crashing = self.heard.stands.iter().any(|stand| stand.doing == Doing::Crashing);
        if is_crashing && self.cut.is_some_and(Cut::means_stuck) {
            (self.cut, self.heard.ending, self.exit) = (None, None, Exit::Crashed(String::new()));
        }
    }

    /// `for_sockets` is how many open files the check's sockets may have called for.
    pub(super) fn look_for_a_shortage(&mut self, ceilings: &Ceilings, for_sockets: u64) {
        let Self { heard, usage, .. } = self;
        usage.kit_was_refused = heard.refused.is_some();
        usage.open_files = usage.open_files.max(for_sockets);
        usage.crashed = matches!(self.exit, Exit::Crashed(_));
        usage.fatal_allocation =
            fatal_allocation_in(&heard.observed.output).filter(|_| usage.crashed);

        self.shortage = match self.cut {
            // The grader's own count of a limit leaves no doubt, whatever the answer printed.
            Some(Cut::Over(limit)) if !limit.is_on_time() => None,
            _ if ceilings.open_files.is_some_and(|most| most < for_sockets) => {
                Some(Resource::OpenFiles)
            }
            _ => heard.refused.or_else(|| heard.shortage_mentioned()),
        };
    }
}

impl Cut {
    pub(super) fn means_stuck(self) -> bool {
        match self {
            Self::Deadlock => true,
            Self::Over(limit) => limit.is_on_time(),
        }
    }
}

impl From<Overdue> for Cut {
    fn from(overdue: Overdue) -> Self {
        match overdue {
            Overdue::Busy => Self::Over(Limit::Cpu),
            Overdue::Asleep => Self::Over(Limit::Asleep),
            Overdue::InAScene => Self::Deadlock,
        }
    }
}
