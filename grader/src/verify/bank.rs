//! An exercise's known answers, and the rules on its shape.

use serde::Deserialize;

use crate::course::{Check, Exercise, Kind, Side};
use crate::error::{Error, Result};
use crate::files::{self, Sources};

pub struct Bank<'a> {
    pub exercise: &'a Exercise,
    pub reference: Sources,
    pub alternatives: Vec<(String, Sources)>,
    pub mistakes: Vec<Mistake>,
    pub harmless: Vec<Harmless>,
}

pub struct Mistake {
    pub name: String,
    /// The first check that it must fail, which is the one that its learner would see.
    pub check: String,
    /// A part of the message that it must give.
    pub diagnosis: String,
    /// Later checks that it must fail too.
    pub also: Vec<String>,
    pub answer: Sources,
}

/// A mutant that changes nothing that the lesson states.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Harmless {
    pub mutant: String,
    why: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MistakesFile {
    #[serde(default)]
    mistake: Vec<MistakeEntry>,
    #[serde(default)]
    harmless: Vec<Harmless>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MistakeEntry {
    name: String,
    check: String,
    diagnosis: String,
    #[serde(default)]
    also: Vec<String>,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    replace: String,
    with: String,
}

impl Mistake {
    /// The checks that it names, and all that come before its first.
    pub fn checks_to_run<'a>(&'a self, checks: &'a [Check]) -> Vec<&'a str> {
        let before = checks.iter().map(|check| &check.name).take_while(|name| **name != self.check);
        before.chain([&self.check]).chain(&self.also).map(String::as_str).collect()
    }
}

impl<'a> Bank<'a> {
    /// Refuses a malformed exercise, and names the file.
    pub fn load(exercise: &'a Exercise) -> Result<Self> {
        let solution = exercise.folder(Side::Hidden);
        let reference = exercise.reference()?;
        let path = solution.join("mistakes.toml");
        let file: MistakesFile = files::read_toml(&path)?;
        let checks = exercise.checks()?;

        let mut mistakes = Vec::new();
        for MistakeEntry { name, check, diagnosis, also, edits } in file.mistake {
            let malformed = |problem| Error::file(&path, format!("mistake `{name}` {problem}"));
            let is_unknown = |name: &&String| !checks.iter().any(|known| known.name == **name);
            if let Some(unknown) = also.iter().chain([&check]).find(is_unknown) {
                return Err(malformed(format!("names `{unknown}`, which is no check")));
            }
            if diagnosis.trim().is_empty() {
                return Err(malformed("has no diagnosis".into()));
            }
            let answer = edits.iter().try_fold(reference.clone(), apply).map_err(malformed)?;
            mistakes.push(Mistake { name, check, diagnosis, also, answer });
        }
        let alternatives = Sources::read(&solution.join("alternatives"))?.0.into_iter();
        let alternatives = alternatives.map(|(name, text)| (name, Sources::of_lib(text))).collect();

        let bank = Self { exercise, reference, alternatives, mistakes, harmless: file.harmless };
        bank.require_whole()?;
        Ok(bank)
    }

    fn require_whole(&self) -> Result<()> {
        let exercise = self.exercise;
        let checks = exercise.checks()?;
        let has = |kind| checks.iter().any(|check| check.kind() == kind);
        let (public, secret) = (exercise.folder(Side::Visible), exercise.folder(Side::Hidden));
        let lesson = files::read_text(&exercise.lesson())?;
        let explained = self.harmless.iter().all(|mutant| !mutant.why.trim().is_empty());
        let has_starter = exercise.starter.0.contains_key("lib.rs");
        let has_hints = exercise.stages.iter().all(|stage| (1..=3).contains(&stage.hints.len()));
        let is_work_of = |stage| checks.iter().any(|check| check.stage == stage && !check.guard);
        let has_work = (1..=exercise.stages.len()).all(is_work_of);
        let rules = [
            (has_hints, &public, ".hints.toml", "one to three hints for each stage"),
            (has_work, &public, "Cargo.toml", "a check that is no guard in each stage"),
            (exercise.declares_lib_path, &public, "Cargo.toml", "a `path` under `[lib]`"),
            (!lesson.trim().is_empty(), &public, "README.md", "a lesson"),
            (has_starter, &public, ".starter/lib.rs", "a starter"),
            (has(Kind::Visible), &public, "tests/visible.rs", "a visible check"),
            (has(Kind::Hidden), &secret, "tests/hidden.rs", "a hidden check"),
            (has(Kind::CompileFail), &secret, "tests/ui", "a compile-fail case"),
            (self.mistakes.len() >= 5, &secret, "mistakes.toml", "five or more mistakes"),
            (explained, &secret, "mistakes.toml", "a reason for each harmless mutant"),
            (self.alternatives.len() >= 2, &secret, "alternatives", "two or more alternatives"),
        ];
        if let Some((_, folder, file, needed)) = rules.into_iter().find(|rule| !rule.0) {
            return Err(Error::file(folder.join(file), format!("an exercise needs {needed}")));
        }

        for (path, source) in &exercise.check_sources.0 {
            let import = format!("use {}::", exercise.crate_name);
            let mut imports =
                source.split(&import).skip(1).filter_map(|rest| rest.split(';').next());
            if imports.any(|items| items.contains('*')) {
                let problem =
                    "import the answer's items by name: `*` lets it shadow what checks use";
                return Err(Error::file(exercise.root.join(path), problem));
            }
        }
        Ok(())
    }
}

fn apply(mut answer: Sources, Edit { replace, with }: &Edit) -> Result<Sources, String> {
    let occurrences: usize = answer.0.values().map(|text| text.matches(replace).count()).sum();
    if occurrences != 1 {
        return Err(format!("replaces {replace:?}, which occurs {occurrences} times, not once"));
    }
    answer.0.values_mut().for_each(|text| *text = text.replace(replace, with));
    Ok(answer)
}
