//! An exercise's known answers.

use serde::Deserialize;

use crate::course::{Check, Exercise};
use crate::error::{Error, Result};
use crate::files::{self, Sources};

pub struct Bank<'a> {
    pub exercise: &'a Exercise,
    pub reference: Sources,
    pub alternatives: Vec<(String, Sources)>,
    pub mistakes: Vec<Mistake>,
    pub harmless: Vec<Harmless>,
    /// What is wrong with each entry that could not be used.
    pub flaws: Vec<String>,
    /// The checks that those entries name.
    pub in_flawed_mistakes: Vec<String>,
}

pub struct Mistake {
    pub name: String,
    /// The first check that it must fail, which is the one that its learner would see.
    pub check: String,
    /// A part of the message that it must give.
    pub diagnosis: String,
    /// Later checks that it must fail too.
    pub also: Vec<String>,
    pub needs_linux: Option<NeedsLinux>,
    pub answer: Sources,
}

/// What the portable checks, which macOS and Windows have, cannot promise of a mistake.
#[derive(Clone, Copy, PartialEq, Deserialize)]
pub enum NeedsLinux {
    /// Its check passes it there.
    #[serde(rename = "to_fail")]
    Failure,
    /// Its check can fail it there, but that takes luck.
    #[serde(rename = "to_be_sure")]
    Certainty,
    /// Its check fails it there, in other words.
    #[serde(rename = "to_be_named")]
    Diagnosis,
}

/// A mutant that changes nothing that the lesson states.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Harmless {
    pub mutant: String,
    why: String,
}

#[derive(Default, Deserialize)]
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
    needs_linux: Option<NeedsLinux>,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    replace: String,
    with: String,
}

impl Mistake {
    pub fn checks_named(&self) -> impl Iterator<Item = &String> {
        [&self.check].into_iter().chain(&self.also)
    }

    /// The checks that it names, and all that come before its first.
    pub fn checks_to_run<'a>(&'a self, checks: &'a [Check]) -> Vec<&'a str> {
        let before = checks.iter().map(|check| &check.name).take_while(|name| **name != self.check);
        before.chain(self.checks_named()).map(String::as_str).collect()
    }
}

impl<'a> Bank<'a> {
    pub fn load(exercise: &'a Exercise) -> Result<Self> {
        let (layout, reference) = (exercise.layout(), exercise.reference()?);
        let alternatives = Sources::read_if_any(&exercise.root.join(layout.alternatives_folder()))?;
        let alternatives =
            alternatives.0.into_iter().map(|(name, text)| (name, Sources::of_lib(text))).collect();
        let path = exercise.root.join(layout.mistakes());
        let file =
            if files::is_file(&path)? { files::read_toml(&path)? } else { MistakesFile::default() };

        let checks = exercise.checks()?;
        let (mut mistakes, mut flaws, mut in_flawed_mistakes) =
            (Vec::new(), Vec::new(), Vec::new());
        for entry in file.mistake {
            match entry.applied_to(&reference, checks) {
                Ok(answer) => {
                    let MistakeEntry { name, check, diagnosis, also, needs_linux, .. } = entry;
                    mistakes.push(Mistake { name, check, diagnosis, also, needs_linux, answer });
                }
                Err(flaw) => {
                    flaws.push(format!("{}: mistake `{}` {flaw}", layout.mistakes(), entry.name));
                    in_flawed_mistakes.extend(entry.also.into_iter().chain([entry.check]));
                }
            }
        }
        for Harmless { mutant, .. } in file.harmless.iter().filter(|own| own.why.trim().is_empty())
        {
            flaws.push(format!("{}: say why the mutant {mutant:?} is harmless", layout.mistakes()));
        }
        Ok(Self {
            exercise,
            reference,
            alternatives,
            mistakes,
            harmless: file.harmless,
            flaws,
            in_flawed_mistakes,
        })
    }
}

impl MistakeEntry {
    fn applied_to(&self, reference: &Sources, checks: &[Check]) -> Result<Sources, String> {
        let is_unknown = |name: &&String| !checks.iter().any(|known| known.name == **name);
        if let Some(unknown) = self.also.iter().chain([&self.check]).find(is_unknown) {
            let known = checks.iter().map(|check| check.name.as_str());
            return Err(format!(
                "is for a check that is not there: {}",
                Error::unknown("check", unknown, known)
            ));
        }
        if self.diagnosis.trim().is_empty() {
            return Err("has no `diagnosis`; quote a part of what its check says".into());
        }
        self.edits.iter().try_fold(reference.clone(), apply)
    }
}

fn apply(mut answer: Sources, Edit { replace, with }: &Edit) -> Result<Sources, String> {
    let occurrences: usize = answer.0.values().map(|text| text.matches(replace).count()).sum();
    if occurrences != 1 {
        return Err(format!(
            "replaces {replace:?}, which the reference has {occurrences} times; quote what it has once"
        ));
    }
    answer.0.values_mut().for_each(|text| *text = text.replace(replace, with));
    Ok(answer)
}
