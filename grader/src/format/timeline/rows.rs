//! Telling a trace's steps in words: a poll and its result share a row, and so
//! do repeats.

use std::collections::HashMap;

use anstyle::Style;

use crate::format::style::{ACCENT, BAD, GOOD, QUIET};
use crate::trace::{Event, Step};

pub struct Row<'a> {
    pub number: u64,
    pub lane: &'a str,
    /// Where a wake came from.
    pub from: Option<&'a str>,
    pub mark: char,
    pub style: Style,
    pub text: String,
    pub repeats: usize,
}

/// What is known of a lane so far.
#[derive(Default)]
pub struct Lane {
    latest_waker: Option<usize>,
    pending: bool,
    woken: bool,
}

/// The rows, and the state that each lane is left in.
pub fn rows(steps: &[Step]) -> (Vec<Row<'_>>, HashMap<&str, Lane>) {
    let mut lanes: HashMap<&str, Lane> = HashMap::new();
    let mut rows: Vec<Row<'_>> = Vec::new();
    // The kit numbers every waker that it makes, also those that are never used.
    let mut numbers = HashMap::new();
    let mut number = |waker: &u32| {
        let next = numbers.len() + 1;
        *numbers.entry(*waker).or_insert(next)
    };
    // The row of a poll during which nothing but a wake of itself has happened.
    let mut open_poll: Option<&str> = None;
    for step in steps {
        let name = step.lane.as_str();
        let lane = lanes.entry(name).or_default();
        let joins_poll = open_poll.take() == Some(name);
        let mut from = None;
        let (mark, style, text) = match &step.event {
            Event::Poll { waker } => {
                let waker = number(waker);
                *lane = Lane { latest_waker: Some(waker), pending: false, woken: false };
                open_poll = Some(name);
                ('●', Style::new(), format!("poll(w{waker})"))
            }
            Event::Pending => {
                lane.pending = true;
                ('●', Style::new(), "→ Pending".into())
            }
            Event::Ready => ('●', GOOD, "→ Ready".into()),
            Event::Wake { waker, from: source } if *source == step.lane && joins_poll => {
                open_poll = Some(name);
                let waker = number(waker);
                let stale = lane.woken_by(waker).map_or("", |_| "STALE ");
                ('●', Style::new(), format!("wakes {stale}w{waker}"))
            }
            Event::Wake { waker, from: source } => {
                let waker = number(waker);
                from = Some(source.as_str());
                let source = if source == "check" { "the check" } else { source };
                let text = format!("w{waker} woken by {source}");
                match lane.woken_by(waker) {
                    Some(latest) => ('○', BAD, format!("{text}: STALE, the latest is w{latest}")),
                    None => ('○', ACCENT, text),
                }
            }
            Event::Drop => {
                lane.pending = false;
                ('×', QUIET, "dropped".into())
            }
            Event::Note { text } => ('·', QUIET, text.clone()),
        };

        let continues = from.is_none() && mark == '●' && !matches!(step.event, Event::Poll { .. });
        match rows.last_mut().filter(|_| joins_poll && continues) {
            Some(poll) => {
                poll.text += &format!(" {text}");
                poll.style = style;
            }
            None => {
                let text = format!("{name}: {text}");
                rows.push(Row {
                    number: step.number,
                    lane: name,
                    from,
                    mark,
                    style,
                    text,
                    repeats: 1,
                });
            }
        }
    }
    rows.dedup_by(|next, row| {
        let same = next.text == row.text;
        row.repeats += usize::from(same);
        same
    });
    (rows, lanes)
}

impl Lane {
    pub fn is_asleep(&self) -> bool {
        self.pending && !self.woken
    }

    /// Notes a wake. If it went to an old waker, gives the one it should have gone to.
    fn woken_by(&mut self, waker: usize) -> Option<usize> {
        let missed = self.latest_waker.filter(|&latest| latest != waker);
        self.woken |= missed.is_none();
        missed
    }
}
