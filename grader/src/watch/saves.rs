//! Noticing that an answer has changed.
//!
//! A file event is only a reason to look: a save is a change of content. That
//! covers editors that save by renaming, and a slow look at every answer covers
//! mounts that send no events.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Instant;

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::{Event, TICK};
use crate::course::{Exercise, Side};
use crate::submission::{Answer, Taken};

/// How many answers beside the current one each tick looks at.
const OTHERS_PER_TICK: usize = 4;

pub struct Saves<'a> {
    exercises: &'a [Exercise],
    /// Absent where the answer could not be read. Grading it then says why.
    seen: Vec<Option<Answer>>,
    looked_at: Instant,
    next_in_turn: usize,
    _watcher: Option<RecommendedWatcher>,
}

impl<'a> Saves<'a> {
    pub fn watch(exercises: &'a [Exercise], sender: Sender<Event>) -> Self {
        let forward = move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event
                && !matches!(event.kind, EventKind::Access(_))
            {
                let _ = sender.send(Event::Touched(event.paths));
            }
        };
        // Without a watcher, saves are merely noticed later.
        let watcher = notify::recommended_watcher(forward).and_then(|mut watcher| {
            watcher.watch(&exercises[0].root.join("exercises"), RecursiveMode::Recursive)?;
            Ok(watcher)
        });
        Self {
            seen: exercises.iter().map(look).collect(),
            exercises,
            looked_at: Instant::now(),
            next_in_turn: 0,
            _watcher: watcher.ok(),
        }
    }

    /// The exercises that hold one of `paths`, and whose answer has changed.
    pub fn look_at(&mut self, paths: &[PathBuf]) -> Vec<usize> {
        let exercises = self.exercises;
        let holds = |path: &PathBuf| {
            exercises.iter().position(|exercise| path.starts_with(exercise.folder(Side::Visible)))
        };
        paths.iter().filter_map(holds).filter(|&index| self.changed(index)).collect()
    }

    pub fn look_if_due(&mut self, current: usize) -> Vec<usize> {
        if self.looked_at.elapsed() < TICK {
            return Vec::new();
        }
        self.looked_at = Instant::now();
        let count = self.exercises.len();
        let others = self.next_in_turn..self.next_in_turn + OTHERS_PER_TICK;
        self.next_in_turn = others.end % count;
        others
            .map(|turn| turn % count)
            .chain([current])
            .filter(|&index| self.changed(index))
            .collect()
    }

    fn changed(&mut self, index: usize) -> bool {
        let now = look(&self.exercises[index]);
        std::mem::replace(&mut self.seen[index], now) != self.seen[index]
    }
}

fn look(exercise: &Exercise) -> Option<Answer> {
    Taken::from_working_copy(exercise).ok().map(|taken| taken.answer)
}
