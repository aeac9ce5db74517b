//! Where in the answer a step is taken.

use std::backtrace::Backtrace;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use probe_scheduler::unscheduled;

use crate::frames::Frames;
use crate::{link, os};

/// A walk up the stack takes some microseconds, and reading it as lines some milliseconds.
const MOST_WALKS: usize = 20_000;
const MOST_SITES: usize = 400;

/// Beyond one of these in a backtrace are the lines of whoever polls, or started tokio's
/// runtime, and those had no part in the step.
const POLLERS: [&str; 2] = ["poll_in_its_lane", "/src/runtime/scheduler/"];

/// One stack of calls. It is read only if a step that it belongs to is kept.
pub(super) struct Site {
    backtrace: Backtrace,
    place: OnceLock<Option<(String, usize)>>,
}

pub(super) struct Sites {
    by_return_addresses: BTreeMap<Vec<usize>, Arc<Site>>,
    walks: usize,
}

impl Sites {
    pub const fn new() -> Self {
        Self { by_return_addresses: BTreeMap::new(), walks: 0 }
    }

    pub fn here(&mut self) -> Option<Arc<Site>> {
        self.walks += 1;
        (self.walks <= MOST_WALKS).then(|| unscheduled(|| self.walk()))?
    }

    fn walk(&mut self) -> Option<Arc<Site>> {
        // Only there does a build have line tables.
        link::to_assistant()?;
        let (known, stack) = (&mut self.by_return_addresses, os::return_addresses()?);
        if known.len() < MOST_SITES && !known.contains_key(&stack) {
            let site = Site { backtrace: Backtrace::force_capture(), place: OnceLock::new() };
            known.insert(stack.clone(), Arc::new(site));
        }
        known.get(&stack).cloned()
    }
}

impl Site {
    /// The innermost line of a file in `folder`.
    pub fn place(&self, folder: &str) -> Option<(String, usize)> {
        let find = || {
            let backtrace = self.backtrace.to_string();
            let ends = POLLERS.iter().filter_map(|poller| backtrace.find(poller));
            Frames::find(&backtrace[..ends.min().unwrap_or(backtrace.len())], folder)?
                .places
                .into_iter()
                .next()
        };
        self.place.get_or_init(find).clone()
    }
}

/// Marks the start of a poll in a backtrace.
#[inline(never)]
pub(super) fn poll_in_its_lane(poll: &mut dyn FnMut() -> Poll<()>) -> Poll<()> {
    poll()
}
