//! Choosing a check, and seeing all that happens in it.

use crate::course::{Check, Exercise};
use crate::error::{Error, Result};
use crate::pipeline::{Grader, Owner, Request, Reuse};
use crate::report::Traced;
use crate::submission::{Answer, Taken};

pub struct Tracer<'a> {
    pub grader: &'a Grader,
    pub exercise: &'a Exercise,
    pub taken: &'a Taken,
    pub owner: &'a Owner,
}

impl Tracer<'_> {
    /// With no `check` named, runs the first that fails, or else the first.
    pub fn run(&self, check: Option<&str>) -> Result<Traced> {
        let Self { grader, exercise, taken, owner } = *self;
        let Answer::Files(answer) = &taken.answer else {
            return Err(Error::file(
                exercise.root.join(&taken.folder),
                "there is no answer to run",
            ));
        };
        let check = self.choose(check)?;
        Ok(Traced {
            exercise: exercise.name.clone(),
            folder: taken.folder.clone(),
            check: check.name.clone(),
            result: grader.trace(Request::new(exercise, answer, owner), check)?,
        })
    }

    fn choose(&self, name: Option<&str>) -> Result<&Check> {
        let tests = self.exercise.checks()?.iter().filter(|check| check.test().is_some());
        let named = |name: &str| tests.clone().find(|check| check.name == name);
        let chosen = match name {
            Some(name) => named(name).or(tests.clone().find(|check| check.name.contains(name))),
            None => {
                let report =
                    self.grader.grade(self.exercise, self.taken, self.owner, Reuse::Cached)?;
                report
                    .outcome
                    .failures()
                    .find_map(|failed| named(&failed.name))
                    .or(tests.clone().next())
            }
        };
        let names = tests.clone().map(|check| check.name.as_str());
        chosen.ok_or_else(|| Error::unknown("test", name.unwrap_or_default(), names))
    }
}
