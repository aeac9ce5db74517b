//! Seeing all that happens in one check, or in an exercise's demo.

use std::ffi::OsString;
use std::process::ExitStatus;

use crate::course::{Check, Exercise};
use crate::error::{Error, Result};
use crate::files::Sources;
use crate::pipeline::{Demo, Grader, Owner, Request, Reuse};
use crate::report::{Subject, Traced};
use crate::submission::{Answer, Taken};
use crate::verdict::{Stop, Verdict};

pub struct Tracer<'a> {
    pub grader: &'a Grader,
    pub exercise: &'a Exercise,
    pub taken: &'a Taken,
    pub owner: &'a Owner,
}

impl Tracer<'_> {
    /// With no `check` named, runs the first that fails, or else the first.
    pub fn check(&self, check: Option<&str>) -> Result<Traced> {
        let (request, check) = (self.request()?, self.choose(check)?);
        Ok(Traced {
            exercise: self.exercise.name.clone(),
            folder: self.taken.folder.clone(),
            subject: Subject::Check(check.name.clone()),
            sources: request.answer.clone(),
            result: self.grader.trace(request, check)?,
        })
    }

    pub fn demo(&self, arguments: &[OsString]) -> Result<Traced> {
        let demo = Demo { request: self.request()?, source: &self.demo_source()?, arguments };
        Ok(self.of_the_demo(demo.sources(), self.grader.trace_demo(demo)?))
    }

    /// Runs the demo on this terminal, untraced, or says why it did not build.
    pub fn run_demo(&self, arguments: &[OsString]) -> Result<Result<ExitStatus, Box<Traced>>> {
        let demo = Demo { request: self.request()?, source: &self.demo_source()?, arguments };
        let unbuilt = |reason| Box::new(self.of_the_demo(demo.sources(), Err(reason)));
        Ok(self.grader.run_demo(demo)?.map_err(unbuilt))
    }

    fn of_the_demo(&self, sources: Sources, result: Result<Verdict, Stop>) -> Traced {
        let (exercise, folder) = (self.exercise.name.clone(), self.taken.folder.clone());
        Traced { exercise, folder, subject: Subject::Demo, sources, result }
    }

    fn demo_source(&self) -> Result<String> {
        let path = self.exercise.root.join(self.exercise.layout().demo());
        self.exercise.demo()?.ok_or_else(|| Error::file(path, "this exercise has no demo"))
    }

    fn request(&self) -> Result<Request<'_>> {
        let Answer::Files(answer) = &self.taken.answer else {
            let folder = self.exercise.root.join(&self.taken.folder);
            return Err(Error::file(folder, "there is no answer to run"));
        };
        Ok(Request::new(self.exercise, answer, self.owner))
    }

    fn choose(&self, name: Option<&str>) -> Result<&Check> {
        let tests = self.exercise.checks()?.iter().filter(|check| check.test().is_some());
        let chosen = match name {
            Some(name) => {
                let exact = tests.clone().find(|check| check.name == name);
                exact.or(tests.clone().find(|check| check.name.contains(name)))
            }
            None => {
                let report =
                    self.grader.grade(self.exercise, self.taken, self.owner, Reuse::Cached)?;
                let failed = report.outcome.failures().next();
                let has_failed =
                    |check: &&Check| failed.is_some_and(|first| first.name == check.name);
                self.exercise.checks()?.iter().find(has_failed).or(tests.clone().next())
            }
        };
        let names = tests.clone().map(|check| check.name.as_str());
        chosen.ok_or_else(|| Error::unknown("test", name.unwrap_or_default(), names))
    }
}
