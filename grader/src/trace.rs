//! What happened in a check, step by step, in the form that reports give it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::files::Sources;
use crate::protocol;
use crate::race::Line;

/// Enough of a failed check's trace to see what led up to it.
const LAST_STEPS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Counted from 1. Where numbers are skipped, steps were not kept.
    pub number: u64,
    pub lane: String,
    #[serde(flatten)]
    pub event: Event,
    /// The answer's line. For a pending poll, that is where it cloned its waker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Line>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Poll {
        waker: u32,
        /// The lane of a thread, such as a worker.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<String>,
    },
    Pending,
    Ready,
    Wake {
        waker: u32,
        from: String,
    },
    /// These two are only in a whole trace, never in a report.
    Clone {
        waker: u32,
    },
    Release {
        waker: u32,
    },
    Drop,
    Note {
        text: String,
    },
}

/// The text of each line comes from `answer`, never from the check's process.
pub fn told_in(answer: &Sources, steps: Vec<protocol::Step>) -> Vec<Step> {
    let mut cloned_at = HashMap::new();
    let tell = |protocol::Step { number, lane, event, place }| {
        let mut at = place.and_then(|(file, line)| Line::find(answer, file, line));
        match event {
            protocol::Event::Poll { .. } => drop(cloned_at.remove(&lane)),
            protocol::Event::Clone { .. } if at.is_some() => {
                cloned_at.insert(lane.clone(), at.clone());
            }
            protocol::Event::Pending => at = cloned_at.remove(&lane).flatten(),
            _ => {}
        }
        Step { number, lane: lane.to_string(), event: event.into(), at }
    };
    steps.into_iter().map(tell).collect()
}

/// As much of `steps` as a report shows.
pub fn last_steps(mut steps: Vec<Step>) -> Vec<Step> {
    let (mut clones, is_of_a_clone) =
        (0, |step: &Step| matches!(step.event, Event::Clone { .. } | Event::Release { .. }));
    steps.retain_mut(|step| {
        clones += u64::from(is_of_a_clone(step));
        step.number = step.number.saturating_sub(clones);
        !is_of_a_clone(step)
    });
    steps.split_off(steps.len().saturating_sub(LAST_STEPS))
}

/// The lines at which futures are left pending with no wake, in the order that they got there.
pub fn lines_left_waiting(steps: &[Step]) -> Vec<&Line> {
    let mut waiting: Vec<(&str, &Line)> = Vec::new();
    let mut woken: HashMap<&str, (u32, bool)> = HashMap::new();
    for Step { lane, event, at, .. } in steps {
        let (latest, is_woken) = woken.entry(lane).or_default();
        match (event, at) {
            (Event::Poll { waker, .. }, _) => (*latest, *is_woken) = (*waker, false),
            (Event::Wake { waker, .. }, _) if waker == latest => *is_woken = true,
            (Event::Pending, Some(line)) if !*is_woken => {
                waiting.push((lane, line));
                continue;
            }
            (Event::Drop, _) => {}
            _ => continue,
        }
        waiting.retain(|(other, _)| other != lane);
    }
    waiting.into_iter().map(|(_, line)| line).collect()
}

impl From<protocol::Event> for Event {
    fn from(event: protocol::Event) -> Self {
        match event {
            protocol::Event::Poll { waker, by } => {
                Self::Poll { waker, by: by.map(|lane| lane.to_string()) }
            }
            protocol::Event::Pending => Self::Pending,
            protocol::Event::Ready => Self::Ready,
            protocol::Event::Wake { waker, from } => Self::Wake { waker, from: from.to_string() },
            protocol::Event::Clone { waker } => Self::Clone { waker },
            protocol::Event::Release { waker } => Self::Release { waker },
            protocol::Event::Drop => Self::Drop,
            protocol::Event::Note(text) => Self::Note { text },
        }
    }
}
