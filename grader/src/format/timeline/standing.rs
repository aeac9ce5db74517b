//! What is known of one lane at some step: its state, and who holds its wakers.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::race::Line;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Unknown,
    Running,
    /// It has been woken during the poll that is under way.
    RunningAndWoken,
    Pending,
    Woken,
    Finished,
    Dropped,
}

#[derive(Default)]
pub struct Standing<'a> {
    pub state: State,
    pub latest_waker: Option<usize>,
    /// By waker: how many clones are alive, and where the last was made.
    clones: BTreeMap<usize, (usize, Option<&'a Line>)>,
}

/// A standing in words.
#[derive(Clone, Serialize)]
pub struct Told {
    pub state: &'static str,
    pub wakers: Vec<String>,
}

impl<'a> Standing<'a> {
    /// Notes a wake, and says whether it went to the waker of an earlier poll.
    pub fn wake(&mut self, waker: usize) -> bool {
        let is_earlier = self.is_earlier(waker);
        self.state = match self.state {
            State::Running if !is_earlier => State::RunningAndWoken,
            State::Pending if !is_earlier => State::Woken,
            unchanged => unchanged,
        };
        is_earlier
    }

    pub fn pend(&mut self) {
        let is_woken = self.state == State::RunningAndWoken;
        self.state = if is_woken { State::Woken } else { State::Pending };
    }

    pub fn clone_waker(&mut self, waker: usize, at: Option<&'a Line>) {
        let (alive, last_at) = self.clones.entry(waker).or_default();
        (*alive, *last_at) = (*alive + 1, at);
    }

    pub fn release(&mut self, waker: usize) {
        self.clones.entry(waker).and_modify(|(alive, _)| *alive -= 1);
        self.clones.retain(|_, (alive, _)| *alive > 0);
    }

    pub fn told(&self) -> Told {
        let state = match self.state {
            State::Unknown => "",
            State::Running | State::RunningAndWoken => "being polled",
            State::Pending => "pending",
            State::Woken => "woken",
            State::Finished => "finished",
            State::Dropped => "dropped",
        };
        let mut wakers = Vec::new();
        for (&waker, &(alive, at)) in &self.clones {
            let earlier = if self.is_earlier(waker) { ", from an earlier poll," } else { "" };
            let place = at.map_or("outside your code".into(), |at| format!("at {}", at.place()));
            wakers.push(match alive {
                1 => format!("w{waker}{earlier} is held: cloned {place}"),
                _ => format!("w{waker}{earlier} is held {alive} times: last cloned {place}"),
            });
        }
        if self.state == State::Pending && !self.latest_waker.is_some_and(|w| self.holds(w)) {
            wakers.extend(self.latest_waker.map(|waker| format!("nobody holds w{waker}")));
        }
        Told { state, wakers }
    }

    fn is_earlier(&self, waker: usize) -> bool {
        self.latest_waker.is_some_and(|latest| latest != waker)
    }

    fn holds(&self, waker: usize) -> bool {
        self.clones.contains_key(&waker)
    }
}
