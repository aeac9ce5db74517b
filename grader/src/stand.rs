//! Where in the answer its threads stood when a check ended badly.

use serde::{Deserialize, Serialize};

use crate::files::Sources;
use crate::protocol;
use crate::race::Line;
use crate::trace::{self, Step};

const MOST_STANDS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stand {
    pub doing: Doing,
    /// The line, and then those that called it. There is one at least.
    pub at: Vec<Line>,
}

/// In the order of how much each explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Doing {
    Panicking,
    Crashing,
    TakingItsOwnLock,
    TakingALock,
    Running,
    Sleeping,
    Waiting,
    /// A task, which has no thread while it waits.
    Pending,
}

/// Those that are in `answer`. The text of each line comes from there.
pub fn found_in(answer: &Sources, stands: Vec<protocol::Stand>) -> Vec<Stand> {
    each_once(stands.into_iter().map(|protocol::Stand { doing, places }| {
        let lines = places.into_iter().filter_map(|(file, line)| Line::find(answer, file, line));
        Stand { doing: doing.into(), at: lines.take(protocol::MOST_PLACES).collect() }
    }))
}

/// The tasks that a whole trace leaves waiting.
pub fn of_tasks(trace: &[Step]) -> Vec<Stand> {
    let pending = |line: &Line| Stand { doing: Doing::Pending, at: vec![line.clone()] };
    each_once(trace::lines_left_waiting(trace).into_iter().map(pending))
}

fn each_once(stands: impl Iterator<Item = Stand>) -> Vec<Stand> {
    let mut found: Vec<Stand> = Vec::new();
    for stand in stands {
        // A thread that runs is seen at another line each time, and the first panic is the cause.
        let is_alone = matches!(stand.doing, Doing::Running | Doing::Panicking);
        let is_known =
            |known: &Stand| known.doing == stand.doing && (is_alone || known.at == stand.at);
        if !stand.at.is_empty() && !found.iter().any(is_known) {
            found.push(stand);
        }
    }
    found.sort_by_key(|stand| (stand.doing, stand.at[0].line));
    found.truncate(MOST_STANDS);
    found
}

impl From<protocol::Doing> for Doing {
    fn from(doing: protocol::Doing) -> Self {
        match doing {
            protocol::Doing::Panicking => Self::Panicking,
            protocol::Doing::Crashing => Self::Crashing,
            protocol::Doing::TakingItsOwnLock => Self::TakingItsOwnLock,
            protocol::Doing::TakingALock => Self::TakingALock,
            protocol::Doing::Running => Self::Running,
            protocol::Doing::Sleeping => Self::Sleeping,
            protocol::Doing::Waiting => Self::Waiting,
        }
    }
}
