//! Finding answers that are copies of one another, or of a public answer.
//!
//! ```text
//! answer → shape of each function → runs of tokens → less what is given → less idioms → pairs
//! ```
//!
//! What it finds is evidence for a teacher to read. Nothing here changes a mark.

mod known;
mod matching;
mod shape;
mod vocabulary;

use std::collections::{BTreeSet, HashSet};

pub use self::known::Known;
pub use self::matching::{Original, Pair};
use self::shape::{Run, Scope};
use self::vocabulary::Vocabulary;
use crate::files::Sources;

/// For the answers to one exercise.
pub struct Finder {
    vocabulary: Vocabulary,
    given: HashSet<u32>,
    public: Vec<Print>,
}

/// The runs of tokens that an answer's author had to write, as hashes in order.
pub struct Print(Vec<u32>);

/// Lines by their file's name and their number.
pub type Lines<'a> = BTreeSet<(&'a str, u32)>;

impl Finder {
    pub fn new(known: &Known) -> Self {
        let vocabulary = Vocabulary::of(known);
        let mut given = HashSet::new();
        for source in known.starter.0.values().chain(&known.given) {
            given.extend(
                shape::runs(source, &vocabulary, Scope::Everything).iter().map(|run| run.hash),
            );
        }
        let mut finder = Self { vocabulary, given, public: Vec::new() };
        finder.public = known.public.iter().map(|(_, answer)| finder.print(answer)).collect();
        finder
    }

    pub fn print(&self, answer: &Sources) -> Print {
        let mut hashes = Vec::new();
        for source in answer.0.values() {
            hashes.extend(self.own_runs(source).iter().map(|run| run.hash));
        }
        hashes.sort_unstable();
        hashes.dedup();
        hashes.shrink_to_fit();
        Print(hashes)
    }

    /// The copies among `answers`. Two that `may_share` their work are no pair.
    pub fn pairs(&self, answers: &[Print], may_share: impl Fn(usize, usize) -> bool) -> Vec<Pair> {
        matching::pairs(&self.public, answers, &may_share)
    }

    /// How many of `answers` have too little that is neither given nor common in this class.
    pub fn count_too_short(&self, answers: &[Print]) -> usize {
        matching::count_too_short(&self.public, answers)
    }

    /// For each of two answers, its lines that have something of the other in them.
    pub fn shared_lines<'a>(&self, answers: [&'a Sources; 2]) -> [Lines<'a>; 2] {
        let runs = answers.map(|answer| {
            let files =
                answer.0.iter().map(|(name, source)| (name.as_str(), self.own_runs(source)));
            files
                .flat_map(|(name, runs)| runs.into_iter().map(move |run| (name, run)))
                .collect::<Vec<_>>()
        });
        [[0, 1], [1, 0]].map(|[own, other]| {
            let theirs: HashSet<_> = runs[other].iter().map(|(_, run)| run.hash).collect();
            let shared = runs[own].iter().filter(|(_, run)| theirs.contains(&run.hash));
            shared.flat_map(|(name, run)| run.lines.map(|line| (*name, line))).collect()
        })
    }

    fn own_runs(&self, source: &str) -> Vec<Run> {
        let mut runs = shape::runs(source, &self.vocabulary, Scope::Bodies);
        runs.retain(|run| !self.given.contains(&run.hash));
        runs
    }
}

impl Print {
    /// Whether honest answers of this length would often be the same.
    pub fn is_too_short_to_tell(&self) -> bool {
        self.0.len() < matching::FEWEST_RUNS
    }
}
