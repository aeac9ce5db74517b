//! The lane of a task that a runtime reports on, since no spy can be put round it.

use std::task::Poll;

use super::journal::{self, Happening};
use super::{Lane, WakerId};
use crate::{frames, link};

/// A spawned task. Its runtime says when it is entered and left, but not why.
pub struct Followed {
    lane: Lane,
    waker: WakerId,
    outer: Option<Lane>,
}

impl Followed {
    /// Such as `task@40`, for a `kind` of task that is spawned at line 40 of the answer.
    pub fn spawned(kind: &str, file: &str, line: u64) -> Self {
        let folder = link::to_grader().map_or("", link::Link::answer_folder);
        let lane = match frames::within(folder, &format!("{file}:{line}")) {
            Some((file, _)) => match file.rsplit('/').next() {
                Some("lib.rs") | None => Lane::single(&format!("{kind}@{line}")),
                Some(name) => Lane::single(&format!("{kind}@{name}:{line}")),
            },
            None => Lane::scaffold(kind),
        };
        Self { lane, waker: WakerId::next(), outer: None }
    }

    /// It is traced as a poll, unless it turns out to be the drop.
    pub fn enter(&mut self) {
        self.outer = self.lane.enter_poll(self.waker);
    }

    /// The poll is traced as pending, unless it turns out to be the last.
    pub fn leave(&mut self) {
        self.lane.leave_poll(self.outer.take(), Poll::Pending);
    }

    /// Its last entry was to drop it, and the poll before that gave `last_poll`.
    pub fn end(self, last_poll: Poll<()>) {
        journal::amend(|latest| {
            let is_own_poll = |entry: &journal::Entry| {
                entry.lane.id() == self.lane.id()
                    && matches!(entry.happening, Happening::Poll { .. } | Happening::Pending)
            };
            let mut own = (0..latest.len()).rev().filter(|&index| is_own_poll(&latest[index]));
            let (Some(left), Some(entered), result) = (own.next(), own.next(), own.next()) else {
                return;
            };
            if let Some(result) = result.filter(|_| last_poll.is_ready()) {
                latest[result].happening = Happening::Ready;
            }
            latest[entered].happening = Happening::Drop;
            latest.remove(left);
        });
    }

    /// Its waker is called.
    pub fn woken(&self) {
        self.lane.woken(self.waker);
    }

    /// Its waker is cloned.
    pub fn waker_cloned(&self) {
        self.lane.waker_cloned(self.waker);
    }

    /// A clone of its waker is used up or dropped.
    pub fn clone_released(&self) {
        self.lane.clone_released(self.waker);
    }
}
