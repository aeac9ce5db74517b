//! The order of events in which a race check failed, on the answer's own lines.

use serde::{Deserialize, Serialize};

use crate::files::Sources;
use crate::protocol;
pub use crate::protocol::Act;

/// More than the kit ever sends.
const MOST_MOVES: usize = 40;
const MOST_LANES: usize = 8;
const MOST_TEXT: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    /// Threads are numbered from 0, as they come in.
    pub lane: usize,
    /// The check's name for that thread, if it is one of the check's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub party: Option<String>,
    pub act: Act,
    /// Nothing for a pause, or for a party that runs none of the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// Within the answer's folder.
    pub file: String,
    pub line: usize,
    pub text: String,
}

/// The text of each line comes from `answer`, never from the check's process.
pub fn told_in(answer: &Sources, moves: Vec<protocol::Move>) -> Vec<Move> {
    let tell = |protocol::Move { lane, party, act, file, line }| {
        let at = if matches!(act, Act::Pauses | Act::Acts) {
            None
        } else {
            Some(Line::find(answer, file, line)?)
        };
        let party = (!party.is_empty()).then(|| party.chars().take(MOST_TEXT).collect());
        (lane < MOST_LANES).then_some(Move { lane, party, act, at })
    };
    moves.into_iter().filter_map(tell).take(MOST_MOVES).collect()
}

impl Line {
    /// Such as `lib.rs:40`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.rsplit('/').next().unwrap_or_default(), self.line)
    }

    pub fn find(answer: &Sources, file: String, line: usize) -> Option<Self> {
        let text = answer.0.get(&file)?.lines().nth(line.checked_sub(1)?)?;
        Some(Self { file, line, text: text.trim().chars().take(MOST_TEXT).collect() })
    }
}
