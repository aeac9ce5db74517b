//! Telling which exercise a file is for, by its path, its name or its API.

use std::sync::OnceLock;

use super::fault;
use super::names::{before_repeats, stem, words};
use super::outline::Api;
use crate::course::{Course, Exercise, Layout, Side};
use crate::error::Result;
use crate::files::Sources;

/// What may stand before an exercise's bare number, as in `exercise-1.zip`.
const BEFORE_A_NUMBER: [&str; 8] = ["exercise", "ex", "e", "task", "problem", "p", "question", "q"];
/// Cargo's other targets in an exercise's folder.
const BESIDE_THE_ANSWER: [&str; 4] = ["tests", "examples", "benches", "build.rs"];

/// The exercises that answers are wanted for. An index is into these.
pub struct Catalogue<'a> {
    pub exercises: &'a [Exercise],
    /// The course's other exercises. A submission may hold work on those too.
    others: Vec<String>,
    /// Of `exercises`, and then of `others`. Few submissions need them.
    apis: OnceLock<Vec<Api>>,
}

/// What a file is taken for.
pub enum Guess {
    /// It has that exercise's API.
    Fits(usize),
    /// Only its name or its place speaks for it.
    Named(usize),
}

impl<'a> Catalogue<'a> {
    pub fn new(course: &Course, exercises: &'a [Exercise]) -> Self {
        let mut others = course.names.clone();
        others.retain(|name| exercises.iter().all(|exercise| exercise.name != *name));
        Self { exercises, others, apis: OnceLock::new() }
    }

    pub(super) fn of_one(exercise: &'a Exercise) -> Self {
        Self { exercises: std::slice::from_ref(exercise), others: vec![], apis: OnceLock::new() }
    }

    /// The exercise whose folder is called `folder`.
    pub(super) fn called(&self, folder: &str) -> Option<usize> {
        self.exercises.iter().position(|exercise| is_called(&exercise.name, folder))
    }

    /// Whether `path` is one of the files around the answers in a copy of the course.
    pub fn is_of_the_course(&self, path: &[&str]) -> Result<bool> {
        for (index, pair) in path.windows(2).enumerate() {
            let [folder, inside] = [pair[0], pair[1]];
            let is_secret = index > 0 && path[index - 1] == Side::Hidden.top_folder();
            if Layout::TOOLS.contains(&folder) || self.others.iter().any(|o| is_called(o, folder)) {
                return Ok(true);
            }
            let Some(exercise) = self.called(stem(folder)) else { continue };
            let package = self.exercises[exercise].folder(Side::Visible).join(inside);
            if BESIDE_THE_ANSWER.contains(&inside)
                || (is_secret && inside == "alternatives")
                || (inside != "src" && fault::kind_at(&package.join("Cargo.toml"))?.is_some())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `text` is a file that the course gives out, under whatever name.
    pub(super) fn gives(&self, text: &str) -> bool {
        let mut given = self.exercises.iter().flat_map(|e| [&e.starter, &e.check_sources]);
        given.any(|sources| sources.0.values().any(|own| own == text))
    }

    /// What `answer` is for. `path` is that of its root file, with the upload's name first.
    pub(super) fn guess(&self, path: &[&str], answer: &Sources) -> Result<Option<Guess>> {
        let api = Api::of(answer.0.values());
        let likeness: Vec<_> = self.apis()?.iter().map(|own| api.likeness_to(own)).collect();
        let by_api = likeliest(&likeness);
        let in_the_path = |naming| path.iter().rev().find_map(|part| self.named_by(part, naming));
        let by_name =
            in_the_path(Naming::InFull).filter(|&e| by_api.is_none() || likeness[e].is_some());
        let only = || (self.exercises.len() == 1).then_some(0);
        let found = by_name.or(by_api).or_else(|| in_the_path(Naming::InPart)).or_else(only);
        let Some(exercise) = found.filter(|&found| found < self.exercises.len()) else {
            return Ok(None);
        };
        if likeness[exercise].is_some() {
            return Ok(Some(Guess::Fits(exercise)));
        }
        let file = path[path.len() - 1];
        let is_a_root = before_repeats(stem(file)).eq_ignore_ascii_case("lib")
            || path.len() <= 2
            || self.named_by(file, Naming::InPart).is_some();
        Ok(is_a_root.then_some(Guess::Named(exercise)))
    }

    /// The exercise whose API `answer` has, if it lacks that of the `expected` one.
    pub(super) fn misfiled(&self, expected: usize, answer: &Sources) -> Result<Option<usize>> {
        let api = Api::of(answer.0.values());
        if api.likeness_to(&Api::of(self.exercises[expected].starter.0.values())).is_some() {
            return Ok(None);
        }
        let likeness: Vec<_> = self.apis()?.iter().map(|own| api.likeness_to(own)).collect();
        Ok(likeliest(&likeness).filter(|&found| found < self.exercises.len()))
    }

    /// The only exercise that `part` of a path names. It may be one of the others.
    fn named_by(&self, part: &str, naming: Naming) -> Option<usize> {
        let part = words(stem(part));
        let names = self.exercises.iter().map(|exercise| &exercise.name).chain(&self.others);
        let mut named = names.enumerate().filter(|(_, name)| naming.holds(&part, &words(name)));
        let (only, _) = named.next()?;
        named.next().is_none().then_some(only)
    }

    fn apis(&self) -> Result<&[Api]> {
        if let Some(apis) = self.apis.get() {
            return Ok(apis);
        }
        let mut apis: Vec<_> =
            self.exercises.iter().map(|e| Api::of(e.starter.0.values())).collect();
        for name in &self.others {
            let folder = self.exercises[0].root.join(Layout::of(name).starter_folder());
            apis.push(Api::of(Sources::read_if_any(&folder)?.0.values()));
        }
        Ok(self.apis.get_or_init(|| apis))
    }
}

#[derive(Clone, Copy)]
enum Naming {
    /// `ada-04-block-on`
    InFull,
    /// `block_on`, `04` or `exercise 4`
    InPart,
}

impl Naming {
    fn holds(self, part: &[String], exercise: &[String]) -> bool {
        let has = |run: &[String]| !run.is_empty() && part.windows(run.len()).any(|w| w == run);
        let (Self::InPart, [number, title @ ..]) = (self, exercise) else { return has(exercise) };
        let is_a_lead = |word: &&String| BEFORE_A_NUMBER.contains(&word.as_str());
        has(exercise) || has(title) || part.iter().find(|word| !is_a_lead(word)) == Some(number)
    }
}

fn is_called(exercise: &str, folder: &str) -> bool {
    exercise.eq_ignore_ascii_case(&folder.trim().replace(['-', ' '], "_"))
}

/// The index of the greatest likeness, unless two share it.
fn likeliest(likeness: &[Option<f64>]) -> Option<usize> {
    let best = likeness.iter().flatten().copied().reduce(f64::max)?;
    let mut equals = (0..likeness.len()).filter(|&index| likeness[index] == Some(best));
    equals.next().filter(|_| equals.next().is_none())
}
