//! Which prints have too much in common.

use std::collections::HashMap;

use super::Print;

/// Two answers are a pair if they share this many runs,
pub const FEWEST_RUNS: usize = 50;
/// and those are this much of the shorter answer. So padding a copy hides nothing.
const LEAST_PERCENT: usize = 85;
/// A run is an idiom if more than this many unlike answers have it, and more than a tenth of them.
const MOST_HOLDERS: usize = 3;
/// A ring of a hundred is shown by each member's closest matches, and not by 4,950 pairs.
const MOST_PAIRS_FOR_AN_ANSWER: usize = 3;

pub struct Pair {
    /// An index into the answers.
    pub answer: usize,
    pub original: Original,
    /// How much of the shorter one is in the other.
    pub percent: usize,
}

/// Which of two students wrote it first, nothing here can tell.
#[derive(Clone, Copy, PartialEq)]
pub enum Original {
    /// An index into the known public answers.
    Public(usize),
    /// An index into the answers.
    Classmate(usize),
}

pub fn pairs(
    public: &[Print],
    answers: &[Print],
    may_share: &dyn Fn(usize, usize) -> bool,
) -> Vec<Pair> {
    let idioms = Idioms::among(public.iter().chain(answers));
    let mut earlier = Index::default();
    for print in public {
        earlier.add(&idioms.taken_from(print));
    }
    let (mut pairs, mut sources) = (Vec::new(), Vec::new());
    for (answer, print) in answers.iter().enumerate() {
        let print = idioms.taken_from(print);
        let matches = earlier.matches(&print);
        let source = matches.iter().find(|(other, _)| *other < public.len());
        pairs.extend(source.map(|&(other, percent)| Pair {
            answer,
            original: Original::Public(other),
            percent,
        }));
        let source = source.map(|&(other, _)| other);

        let mut room = MOST_PAIRS_FOR_AN_ANSWER;
        for (other, percent) in matches {
            let Some(classmate) = other.checked_sub(public.len()) else { continue };
            // A public answer that both have copied says all there is to say.
            let is_explained = source.is_some() && sources[classmate] == source;
            if room > 0 && !is_explained && !may_share(answer, classmate) {
                pairs.push(Pair { answer, original: Original::Classmate(classmate), percent });
                room -= 1;
            }
        }
        sources.push(source);
        earlier.add(&print);
    }
    pairs
}

pub fn count_too_short(public: &[Print], answers: &[Print]) -> usize {
    let idioms = Idioms::among(public.iter().chain(answers));
    answers.iter().filter(|print| idioms.taken_from(print).is_too_short_to_tell()).count()
}

/// What many authors write by themselves.
struct Idioms {
    /// A copy is left out, so that much copying does not pass for an idiom.
    unlike: Index,
}

impl Idioms {
    fn among<'a>(prints: impl Iterator<Item = &'a Print>) -> Self {
        let mut unlike = Index::default();
        for print in prints {
            if unlike.most_shared(print) * 100 < print.0.len() * LEAST_PERCENT {
                unlike.add(print);
            }
        }
        Self { unlike }
    }

    fn taken_from(&self, print: &Print) -> Print {
        let most = MOST_HOLDERS.max(self.unlike.lengths.len() / 10);
        let is_rare = |run: &u32| self.unlike.holders.get(run).is_none_or(|all| all.len() <= most);
        Print(print.0.iter().copied().filter(is_rare).collect())
    }
}

/// Prints by their runs. Each is known by the order in which it was added.
#[derive(Default)]
struct Index {
    holders: HashMap<u32, Vec<u32>>,
    lengths: Vec<usize>,
}

impl Index {
    fn add(&mut self, print: &Print) {
        for &run in &print.0 {
            self.holders.entry(run).or_default().push(self.lengths.len() as u32);
        }
        self.lengths.push(print.0.len());
    }

    /// How many runs `print` shares with each.
    fn shared(&self, print: &Print) -> Vec<usize> {
        let mut shared = vec![0; self.lengths.len()];
        let counts = shared.as_mut_slice();
        for holders in print.0.iter().filter_map(|run| self.holders.get(run)) {
            for &holder in holders {
                counts[holder as usize] += 1;
            }
        }
        shared
    }

    fn most_shared(&self, print: &Print) -> usize {
        self.shared(print).into_iter().max().unwrap_or(0)
    }

    /// Those that make a pair with `print`, each with its percentage, the closest first.
    fn matches(&self, print: &Print) -> Vec<(usize, usize)> {
        let shared = self.shared(print);
        let mut matches = Vec::new();
        for (other, &runs) in shared.iter().enumerate().filter(|(_, runs)| **runs >= FEWEST_RUNS) {
            let percent = runs * 100 / print.0.len().min(self.lengths[other]);
            if percent >= LEAST_PERCENT {
                matches.push((other, percent));
            }
        }
        matches.sort_by_key(|&(other, percent)| std::cmp::Reverse((percent, shared[other])));
        matches
    }
}
