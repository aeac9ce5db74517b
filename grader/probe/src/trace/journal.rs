//! Keeping the steps of a run, within bounds.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex};

use probe_scheduler::quietly;

use super::site::{Site, Sites};
use super::{Lane, WakerId};
use crate::lock;

/// How many of the latest steps a run for a verdict keeps, as those lead up to a failure.
const LATEST_STEPS: usize = 64;
/// How many a detailed run keeps at its start, and again at its end.
const STEPS_AT_EACH_END: usize = 5000;
/// A note in between may be the event that matters, such as a signal in a flood of polls.
const NOTES_IN_BETWEEN: usize = 500;

static JOURNAL: Mutex<Journal> = Mutex::new(Journal::new(Detail::Brief));

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Brief,
    Full,
}

struct Journal {
    detail: Detail,
    earlier: Vec<Entry>,
    latest: VecDeque<Entry>,
    /// Since the last of the earlier ones.
    forgotten: u64,
    sites: Sites,
}

#[derive(Clone)]
pub(super) struct Entry {
    /// How many steps were forgotten just before this one.
    pub gap: u64,
    pub lane: Lane,
    pub happening: Happening,
    pub site: Option<Arc<Site>>,
}

#[derive(Clone)]
pub(super) enum Happening {
    /// The thread is named where no other lane is running on it, as on a worker.
    Poll {
        waker: WakerId,
        thread: Option<Lane>,
    },
    Pending,
    Ready,
    Wake {
        waker: WakerId,
        from: Lane,
    },
    Clone(WakerId),
    Release(WakerId),
    Drop,
    Note(String),
}

/// Whether this run is for a trace, and so may take its time.
pub fn is_detailed() -> bool {
    quietly(|| lock(&JOURNAL).detail == Detail::Full)
}

/// Forgets the steps so far, and keeps this much of those to come.
pub(crate) fn keep(detail: Detail) {
    *lock(&JOURNAL) = Journal::new(detail);
}

/// Forgets the steps so far.
pub(crate) fn restart() {
    let mut journal = lock(&JOURNAL);
    *journal = Journal::new(journal.detail);
}

pub(super) fn add(lane: &Lane, happening: Happening) {
    quietly(|| lock(&JOURNAL).add(lane, happening));
}

/// Lets `amend` correct the latest steps, in the light of what followed them.
pub(super) fn amend(amend: impl FnOnce(&mut VecDeque<Entry>)) {
    quietly(|| amend(&mut lock(&JOURNAL).latest));
}

/// Puts a note before the wakes that `lane` has just sent. Says whether there were any.
pub(super) fn add_before_wakes(lane: &Lane, text: String) -> bool {
    quietly(|| {
        let latest = &mut lock(&JOURNAL).latest;
        let is_an_effect = |entry: &&Entry| match &entry.happening {
            Happening::Wake { from, .. } => from.name() == lane.name(),
            other => matches!(other, Happening::Release(_)),
        };
        let effects = latest.iter().rev().take_while(is_an_effect);
        let is_a_wake = |entry: &Entry| matches!(entry.happening, Happening::Wake { .. });
        let has_woken = effects.clone().any(is_a_wake);
        if has_woken {
            let (lane, happening) = (lane.clone(), Happening::Note(text));
            let place = latest.len() - effects.count();
            latest.insert(place, Entry { gap: 0, lane, happening, site: None });
        }
        has_woken
    })
}

pub(super) fn entries() -> Vec<Entry> {
    let journal = lock(&JOURNAL);
    let mut entries: Vec<_> = journal.earlier.iter().chain(&journal.latest).cloned().collect();
    if let Some(first) = entries.get_mut(journal.earlier.len()) {
        first.gap = journal.forgotten;
    }
    entries
}

impl Journal {
    const fn new(detail: Detail) -> Self {
        Self {
            detail,
            earlier: Vec::new(),
            latest: VecDeque::new(),
            forgotten: 0,
            sites: Sites::new(),
        }
    }

    fn add(&mut self, lane: &Lane, happening: Happening) {
        let site = match (self.detail, &happening) {
            (Detail::Brief, Happening::Clone(_) | Happening::Release(_)) => return,
            (Detail::Brief, _) => None,
            (_, Happening::Pending | Happening::Ready | Happening::Release(_)) => None,
            (Detail::Full, _) => self.sites.here(),
        };
        self.latest.push_back(Entry { gap: 0, lane: lane.clone(), happening, site });
        let room = if self.detail == Detail::Full { STEPS_AT_EACH_END } else { LATEST_STEPS };
        while self.latest.len() > room
            && let Some(oldest) = self.latest.pop_front()
        {
            self.keep_or_forget(oldest);
        }
    }

    fn keep_or_forget(&mut self, entry: Entry) {
        let room = match (self.detail, &entry.happening) {
            (Detail::Brief, _) => 0,
            (Detail::Full, Happening::Note(_)) => STEPS_AT_EACH_END + NOTES_IN_BETWEEN,
            (Detail::Full, _) => STEPS_AT_EACH_END,
        };
        if self.earlier.len() < room {
            self.earlier.push(Entry { gap: mem::take(&mut self.forgotten), ..entry });
        } else {
            self.forgotten += 1;
        }
    }
}
