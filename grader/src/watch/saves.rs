//! Noticing that an answer has changed, or what it is built with.
//!
//! A file event is only a reason to look: a save is a change of content. That
//! covers editors that save by renaming, and a slow look at every answer covers
//! mounts that send no events.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Instant;

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::event::{Event, TICK};
use crate::course::{Exercise, Side};
use crate::files::Sources;
use crate::submission::{Answer, Taken};

/// How many answers beside the current one each tick looks at.
const OTHERS_PER_TICK: usize = 4;

pub struct Saves<'a> {
    exercises: &'a [Exercise],
    seen: Vec<Seen>,
    looked_at: Instant,
    next_in_turn: usize,
    _watcher: Option<RecommendedWatcher>,
}

/// A part is absent where it could not be read. Grading then says why.
#[derive(PartialEq)]
struct Seen {
    answer: Option<Answer>,
    /// The visible checks, and the packages in the exercise's folder.
    surroundings: Vec<Option<Sources>>,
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
            let folder = exercises[0].root.join(Side::Visible.top_folder());
            watcher.watch(&folder, RecursiveMode::Recursive)?;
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

    /// The exercises that hold one of `paths`, and have changed.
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

fn look(exercise: &Exercise) -> Seen {
    let own_folder = exercise.folder(Side::Visible);
    let tests = exercise.root.join(exercise.layout().tests_folder(Side::Visible));
    let packages = exercise.local_packages.iter().map(|package| &package.folder);
    let folders = packages.filter(|folder| folder.starts_with(&own_folder)).chain([&tests]);
    Seen {
        answer: Taken::from_working_copy(exercise).ok().map(|taken| taken.answer),
        surroundings: folders.map(|folder| Sources::read(folder).ok()).collect(),
    }
}
