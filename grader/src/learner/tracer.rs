//! Choosing a check, and drawing what happens in it.

use crate::course::{Check, Exercise, Test};
use crate::error::{Error, Result};
use crate::format::paths::Paths;
use crate::format::terminal;
use crate::pipeline::{Grader, Owner};
use crate::submission::{Answer, Taken};

pub struct Tracer<'a> {
    pub grader: &'a Grader,
    pub exercise: &'a Exercise,
    pub taken: &'a Taken,
    pub owner: &'a Owner,
}

impl Tracer<'_> {
    /// With no `check` named, draws the first that fails, or else the first.
    pub fn draw(&self, check: Option<&str>, paths: &Paths) -> Result<String> {
        let Self { grader, exercise, taken, owner } = *self;
        let Answer::Files(answer) = &taken.answer else {
            return Err(Error::file(
                exercise.root.join(&taken.folder),
                "there is no answer to run",
            ));
        };
        let (check, test) = self.choose(check)?;
        let verdict = grader.trace(exercise, answer, owner, check, test)?;
        Ok(terminal::traced(&exercise.name, &taken.folder, &check.name, &verdict, paths))
    }

    fn choose(&self, name: Option<&str>) -> Result<(&Check, &Test)> {
        let checks = self.exercise.checks()?.iter();
        let tests = checks.filter_map(|check| Some((check, check.test()?)));
        let named = |name: &str| tests.clone().find(|(check, _)| check.name == name);
        let chosen = match name {
            Some(name) => {
                named(name).or(tests.clone().find(|(check, _)| check.name.contains(name)))
            }
            None => {
                let report = self.grader.grade(self.exercise, self.taken, self.owner)?;
                report.failures().find_map(|failed| named(&failed.name)).or(tests.clone().next())
            }
        };
        let names = tests.clone().map(|(check, _)| check.name.as_str());
        chosen.ok_or_else(|| Error::unknown("test", name.unwrap_or_default(), names))
    }
}
