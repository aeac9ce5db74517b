//! Telling a trace's steps in words. A poll and its result share a row if nothing comes between.

use std::collections::HashMap;
use std::mem;

use serde::Serialize;

use super::folding::folded;
use super::standing::{Standing, State, Told};
use crate::format::schema::Status;
use crate::race::Line;
use crate::trace::{Event, Step};

pub struct Row<'a> {
    pub number: u64,
    /// Nothing for a row that stands for others.
    pub lane: Option<&'a str>,
    /// Where a wake or a poll came from.
    pub from: Option<&'a str>,
    pub mark: Mark,
    pub tone: Tone,
    pub text: String,
    pub at: Option<&'a Line>,
    /// The lanes that stand otherwise after this row than before it.
    pub changes: Vec<(&'a str, Told)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Poll,
    Wake,
    Drop,
    Note,
    /// Steps that are folded away, or were not kept.
    Skip,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Plain,
    Quiet,
    Lively,
    Good,
    Bad,
}

#[derive(Default)]
struct Teller<'a> {
    rows: Vec<Row<'a>>,
    lanes: HashMap<&'a str, Standing<'a>>,
    /// The kit numbers every waker that it makes, also those that are never used.
    wakers: HashMap<u32, usize>,
    /// The lane whose poll is the last row, if that row has no result yet.
    open_poll: Option<&'a str>,
    /// For each lane, the rows since its last poll in which an earlier waker was called.
    misdirected: HashMap<&'a str, Vec<usize>>,
}

/// `status` is that of the check.
pub fn rows(steps: &[Step], status: Status) -> Vec<Row<'_>> {
    let mut teller = Teller::default();
    let mut expected = steps.first().map_or(1, |first| first.number);
    for step in steps {
        if step.number > expected {
            teller.skip(expected, step.number - expected);
        }
        expected = step.number.saturating_add(1);
        teller.tell(step);
    }
    if status != Status::Passed {
        teller.blame_stale_wakers();
    }
    folded(teller.rows)
}

impl Row<'_> {
    pub fn skip(number: u64, text: String) -> Self {
        let (mark, tone) = (Mark::Skip, Tone::Quiet);
        Self { number, lane: None, from: None, mark, tone, text, at: None, changes: Vec::new() }
    }
}

impl<'a> Teller<'a> {
    fn tell(&mut self, step: &'a Step) {
        let name = step.lane.as_str();
        let waker = match step.event {
            Event::Poll { waker, .. }
            | Event::Wake { waker, .. }
            | Event::Clone { waker }
            | Event::Release { waker } => self.number_of(waker),
            _ => 0,
        };
        let lane = self.lanes.entry(name).or_default();
        match &step.event {
            Event::Poll { by, .. } => {
                (lane.state, lane.latest_waker) = (State::Running, Some(waker));
                self.misdirected.remove(name);
                let by = by.as_deref();
                let on = by.map(|thread| format!(" on {}", in_words(thread))).unwrap_or_default();
                self.add(step, by, Mark::Poll, Tone::Plain, &format!("poll(w{waker}){on}"));
                self.open_poll = Some(name);
            }
            Event::Pending => {
                lane.pend();
                self.end_poll(step, Tone::Plain, "→ Pending");
            }
            Event::Ready => {
                lane.state = State::Finished;
                self.end_poll(step, Tone::Good, "→ Ready");
            }
            Event::Wake { from, .. } => {
                let is_earlier = lane.wake(waker);
                self.wake(step, from, waker, is_earlier);
            }
            Event::Clone { .. } => lane.clone_waker(waker, step.at.as_ref()),
            Event::Release { .. } => lane.release(waker),
            Event::Drop => {
                let has_finished = mem::replace(&mut lane.state, State::Dropped) == State::Finished;
                let is_its_result =
                    |row: &&mut Row<'_>| row.lane == Some(name) && row.tone == Tone::Good;
                match self.rows.last_mut().filter(is_its_result) {
                    Some(result) if has_finished => result.text += ", dropped",
                    _ => self.add(step, None, Mark::Drop, Tone::Quiet, "dropped"),
                }
            }
            Event::Note { text } => self.add(step, None, Mark::Note, Tone::Quiet, text),
        }
        if let Some(row) = self.rows.last_mut() {
            row.changes.retain(|(lane, _)| *lane != name);
            row.changes.push((name, self.lanes[name].told()));
        }
    }

    fn wake(&mut self, step: &'a Step, from: &'a str, waker: usize, is_earlier: bool) {
        let (name, is_own) = (step.lane.as_str(), from == step.lane);
        if let Some(poll) = self.open_row_of(name).filter(|_| is_own && !is_earlier) {
            poll.text += " wakes itself";
            poll.at = step.at.as_ref().or(poll.at);
            return;
        }
        let source = if is_own { "itself" } else { in_words(from) };
        let earlier = if is_earlier { ", from an earlier poll," } else { "" };
        let text = format!("w{waker}{earlier} woken by {source}");
        self.add(step, (!is_own).then_some(from), Mark::Wake, Tone::Lively, &text);
        if is_earlier {
            self.misdirected.entry(name).or_default().push(self.rows.len() - 1);
        }
    }

    fn end_poll(&mut self, step: &'a Step, tone: Tone, result: &str) {
        match self.open_row_of(&step.lane) {
            Some(poll) => {
                poll.text += &format!(" {result}");
                (poll.tone, poll.at) = (tone, step.at.as_ref().or(poll.at));
                self.open_poll = None;
            }
            None => self.add(step, None, Mark::Poll, tone, result),
        }
    }

    fn open_row_of(&mut self, lane: &str) -> Option<&mut Row<'a>> {
        self.rows.last_mut().filter(|_| self.open_poll == Some(lane))
    }

    fn add(&mut self, step: &'a Step, from: Option<&'a str>, mark: Mark, tone: Tone, text: &str) {
        self.open_poll = None;
        self.rows.push(Row {
            number: step.number,
            lane: Some(&step.lane),
            from,
            mark,
            tone,
            text: format!("{}: {text}", step.lane),
            at: step.at.as_ref(),
            changes: Vec::new(),
        });
    }

    /// Nothing that was known before the gap can be counted on after it.
    fn skip(&mut self, number: u64, count: u64) {
        let mut row = Row::skip(number, format!("{count} steps were not kept"));
        row.changes =
            self.lanes.drain().map(|(name, _)| (name, Standing::default().told())).collect();
        self.misdirected.clear();
        self.open_poll = None;
        self.rows.push(row);
    }

    /// Calling an earlier waker is harmless, unless it is the only wake that its future gets.
    fn blame_stale_wakers(&mut self) {
        for (name, rows) in &self.misdirected {
            let Standing { state: State::Pending, latest_waker: Some(latest), .. } =
                self.lanes[name]
            else {
                continue;
            };
            for &index in rows {
                self.rows[index].text += &format!(": STALE, the latest is w{latest}");
                self.rows[index].tone = Tone::Bad;
            }
        }
    }

    fn number_of(&mut self, waker: u32) -> usize {
        let next = self.wakers.len() + 1;
        *self.wakers.entry(waker).or_insert(next)
    }
}

fn in_words(lane: &str) -> &str {
    match lane {
        "check" => "the check",
        "thread" => "another thread",
        name => name,
    }
}
