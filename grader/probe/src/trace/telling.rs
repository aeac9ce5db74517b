//! From the journal to the steps that the grader is sent.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::journal::{self, Entry, Happening};
use super::{Kind, Lane};
use crate::protocol::{Event, Step};

/// The steps so far, where the answer's files are those in `folder`.
pub(crate) fn steps(folder: &str) -> Vec<Step> {
    let place_of = |entry: &Entry| entry.site.as_ref()?.place(folder);
    let entries = without_scaffolding(journal::entries(), &|entry| place_of(entry).is_some());
    let names = names_of_lanes(&entries);
    let name = |lane: &Lane| names.get(&lane.id()).cloned().unwrap_or_else(|| lane.name().into());

    let mut steps = Vec::new();
    let mut number = 0;
    for entry in &entries {
        number += entry.gap + 1;
        let event = match &entry.happening {
            Happening::Poll { waker, thread } => {
                Event::Poll { waker: waker.0, by: thread.as_ref().map(name) }
            }
            Happening::Pending => Event::Pending,
            Happening::Ready => Event::Ready,
            Happening::Wake { waker, from } => Event::Wake { waker: waker.0, from: name(from) },
            Happening::Clone(waker) => Event::Clone { waker: waker.0 },
            Happening::Release(waker) => Event::Release { waker: waker.0 },
            Happening::Drop => Event::Drop,
            Happening::Note(text) => Event::Note(text.clone()),
        };
        steps.push(Step { number, lane: name(&entry.lane), event, place: place_of(entry) });
    }
    steps
}

/// Of a check's own futures, keeps the polls that end up waiting in the answer, and what follows them.
fn without_scaffolding(entries: Vec<Entry>, is_in_answer: &dyn Fn(&Entry) -> bool) -> Vec<Entry> {
    // By their place in `entries`.
    let (mut latest_polls, mut telling_polls) = (HashMap::new(), HashSet::new());
    let mut poll_of_each = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let lane = entry.lane.id();
        match entry.happening {
            Happening::Poll { .. } => drop(latest_polls.insert(lane, index)),
            Happening::Clone(_) if is_in_answer(entry) => {
                telling_polls.extend(latest_polls.get(&lane).copied());
            }
            _ => {}
        }
        poll_of_each.push(latest_polls.get(&lane).copied());
    }

    let (mut kept, mut gap, mut waiting) = (Vec::new(), 0, HashSet::new());
    for (entry, poll) in entries.into_iter().zip(poll_of_each) {
        let (lane, is_telling) =
            (entry.lane.id(), poll.is_some_and(|p| telling_polls.contains(&p)));
        let is_kept = match entry.happening {
            _ if entry.lane.kind() != Kind::Scaffold => true,
            Happening::Note(_) => true,
            Happening::Pending if is_telling => {
                waiting.insert(lane);
                true
            }
            Happening::Pending => waiting.remove(&lane),
            // The poll that ends a wait in the answer is part of that story.
            _ => is_telling || waiting.contains(&lane),
        };
        gap += entry.gap;
        if is_kept {
            kept.push(Entry { gap: std::mem::take(&mut gap), ..entry });
        }
    }
    kept
}

/// Lanes that share a name while both are in use become `task#1` and `task#2`.
fn names_of_lanes(entries: &[Entry]) -> HashMap<usize, Arc<str>> {
    let mut uses: Vec<(usize, &Lane)> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let other = match &entry.happening {
            Happening::Poll { thread, .. } => thread.as_ref(),
            Happening::Wake { from, .. } => Some(from),
            _ => None,
        };
        let lanes = other.into_iter().chain([&entry.lane]);
        uses.extend(lanes.filter(|lane| lane.kind() != Kind::Shared).map(|lane| (index, lane)));
    }
    let last_uses: HashMap<_, _> = uses.iter().map(|(index, lane)| (lane.id(), *index)).collect();
    let is_dropped = |entry: &&Entry| matches!(entry.happening, Happening::Drop);
    let dropped: HashSet<_> = entries.iter().filter(is_dropped).map(|e| e.lane.id()).collect();

    // For each name, until when each of its numbers is taken.
    let mut taken: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut numbers = HashMap::new();
    for (index, lane) in uses {
        numbers.entry(lane.id()).or_insert_with(|| {
            let taken = taken.entry(lane.name()).or_default();
            let number = taken.iter().position(|&until| until < index).unwrap_or(taken.len());
            taken.resize(taken.len().max(number + 1), 0);
            let has_gone = dropped.contains(&lane.id());
            taken[number] = if has_gone { last_uses[&lane.id()] } else { usize::MAX };
            (lane.name(), number + 1)
        });
    }
    let with_namesakes = numbers.into_iter().filter(|(_, (name, _))| taken[name].len() > 1);
    with_namesakes.map(|(id, (name, number))| (id, format!("{name}#{number}").into())).collect()
}
