//! Where in the answer its threads stood when a check ended badly.

use serde::{Deserialize, Serialize};

use crate::files::Sources;
use crate::protocol;
pub use crate::protocol::Doing;
use crate::race::Line;
use crate::trace::{self, Step};

const MOST_STANDS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stand {
    pub doing: Doing,
    /// The line, and then those that called it. There is one at least.
    pub at: Vec<Line>,
}

/// Those that are in `answer`. The text of each line comes from there.
pub fn found_in(answer: &Sources, stands: Vec<protocol::Stand>) -> Vec<Stand> {
    each_once(stands.into_iter().map(|protocol::Stand { doing, places }| {
        let lines = places.into_iter().filter_map(|(file, line)| Line::find(answer, file, line));
        Stand { doing, at: lines.take(protocol::MOST_PLACES).collect() }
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
