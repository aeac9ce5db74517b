//! What happened in a check, step by step, in the form that reports give it.

use serde::{Deserialize, Serialize};

use crate::protocol;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Counted from 1. A trace that starts later has lost its first steps.
    pub number: u64,
    pub lane: String,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Poll { waker: u32 },
    Pending,
    Ready,
    Wake { waker: u32, from: String },
    Drop,
    Note { text: String },
}

impl From<protocol::Step> for Step {
    fn from(protocol::Step { number, lane, event }: protocol::Step) -> Self {
        let event = match event {
            protocol::Event::Poll { waker } => Event::Poll { waker },
            protocol::Event::Pending => Event::Pending,
            protocol::Event::Ready => Event::Ready,
            protocol::Event::Wake { waker, from } => Event::Wake { waker, from: from.to_string() },
            protocol::Event::Drop => Event::Drop,
            protocol::Event::Note(text) => Event::Note { text },
        };
        Self { number, lane: lane.to_string(), event }
    }
}
