//! Knowing an exercise again under another name or number.

use std::cmp::Reverse;

use crate::course::{Course, Exercise, Layout, Side, number_and_words};
use crate::error::Result;

pub struct Renamed {
    pub from: String,
    pub to: String,
}

impl Renamed {
    /// What moves, and where to. The answer and its backups lie in the first.
    pub fn paths(&self) -> [(String, String); 3] {
        let (from, to) = (Layout::of(&self.from), Layout::of(&self.to));
        [
            (from.folder(Side::Visible), to.folder(Side::Visible)),
            (from.folder(Side::Hidden), to.folder(Side::Hidden)),
            (from.hint_counts(), to.hint_counts()),
        ]
    }
}

pub fn find(own: &Course, newer: &[Exercise]) -> Result<Vec<Renamed>> {
    let is_gone = |name: &String| newer.iter().all(|new| new.name != *name);
    let arrived: Vec<_> = newer.iter().filter(|new| !own.has(&new.name)).collect();
    if arrived.is_empty() || !own.names.iter().any(is_gone) {
        return Ok(Vec::new());
    }

    let older = own.select(&[])?;
    let mut pairs = Vec::new();
    for old in older.iter().filter(|old| is_gone(&old.name)) {
        for &new in &arrived {
            let likeness = Likeness::of(old, new);
            if likeness.is_strong() && likeness.picks(old, &older) && likeness.picks(new, newer) {
                pairs.push((likeness, old, new));
            }
        }
    }
    pairs.sort_by_key(|&(likeness, ..)| Reverse(likeness));

    let mut renamed: Vec<Renamed> = Vec::new();
    for (_, old, new) in pairs {
        if renamed.iter().all(|taken| taken.from != old.name && taken.to != new.name) {
            renamed.push(Renamed { from: old.name.clone(), to: new.name.clone() });
        }
    }
    renamed.sort_by(|a, b| a.to.cmp(&b.to));
    Ok(renamed)
}

/// Which traits two exercises share, the most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness([bool; 6]);

impl Likeness {
    fn of(a: &Exercise, b: &Exercise) -> Self {
        let [(a_number, a_words), (b_number, b_words)] = [a, b].map(|e| number_and_words(&e.name));
        let [a_tests, b_tests] = [a, b].map(|e| &e.check_sources.0[&e.tests_file(Side::Visible)]);
        Self([
            a_words == b_words,
            a.package_name == b.package_name,
            a.settings.title == b.settings.title,
            a_tests == b_tests,
            a.crate_name == b.crate_name,
            a_number.is_some() && a_number == b_number,
        ])
    }

    /// One trait may be chance, as when a new exercise takes an old one's number.
    fn is_strong(self) -> bool {
        self.0.iter().filter(|&&shared| shared).count() >= 2
    }

    /// Traits that a whole series of exercises has in common say nothing.
    fn picks(self, exercise: &Exercise, course: &[Exercise]) -> bool {
        let has_them_all = |other: &&Exercise| {
            let mut traits = self.0.into_iter().zip(Self::of(exercise, other).0);
            traits.all(|(wanted, shared)| shared || !wanted)
        };
        course.iter().filter(has_them_all).count() == 1
    }
}
