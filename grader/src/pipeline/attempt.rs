//! One answer's way through the pipeline.

use std::cmp::Reverse;
use std::sync::Mutex;

use super::dependencies::Libraries;
use super::harness::Harness;
use super::slot::{Owner, Slot};
use super::{Grader, Progress};
use crate::course::{Check, Exercise, Test};
use crate::digest::digest;
use crate::error::Result;
use crate::files::Sources;
use crate::parallel;
use crate::sandbox::Tool;
use crate::verdict::{Judged, Outcome, Verdict};

/// Enough of a failed check's trace to see what led up to it.
const STEPS_KEPT: usize = 12;

pub struct Attempt<'a> {
    pub grader: &'a Grader,
    pub exercise: &'a Exercise,
    pub libraries: Libraries,
    /// Compilers whose work is done. Declared before the slot, so that they have
    /// gone by the time that it passes on.
    pub exiting: Mutex<Vec<Tool>>,
    pub slot: Slot,
    /// The one check to build and run, where the others are of no interest.
    pub only: Option<&'a str>,
}

/// An answer that compiled, and the checks built against it.
pub struct Built {
    warnings: String,
    harness: Harness,
    cases: Vec<Judged>,
}

impl<'a> Attempt<'a> {
    pub fn new(grader: &'a Grader, exercise: &'a Exercise, owner: &Owner) -> Result<Self> {
        grader.options.cancel.check()?;
        let libraries = grader.libraries(exercise)?;
        (grader.options.on_progress)(Progress::Building(exercise));
        let machinery = digest((&grader.toolchain.identity, grader.options.confinement));
        let slot = Slot::take(&grader.options.build_folder, &exercise.name, owner, &machinery)?;
        Ok(Self { grader, exercise, libraries, exiting: Mutex::default(), slot, only: None })
    }

    pub fn checks(&self) -> Result<Vec<&'a Check>> {
        let is_wanted = |check: &&Check| self.only.is_none_or(|only| only == check.name);
        Ok(self.exercise.checks()?.iter().filter(is_wanted).collect())
    }

    pub fn judge(&self, answer: &Sources) -> Result<Outcome> {
        self.run(&self.build(answer)?)
    }

    /// Gives the verdict on an answer that does not compile.
    pub fn build(&self, answer: &Sources) -> Result<Result<Built, Verdict>> {
        // The checks get ready while the answer compiles.
        let compiling = self.start_answer(answer)?;
        self.exercise.check_sources.write_to(&self.checks_root())?;
        // For the compiler to quote from.
        answer.write_to(&self.checks_root().join(self.exercise.answer_folder()))?;
        let started = self.start_harness()?;
        let warnings = match self.accept(&self.finish_answer(compiling)?)? {
            Ok(warnings) => warnings,
            Err(verdict) => return Ok(Err(verdict)),
        };
        let (harness, misuses) =
            parallel::join(|| self.build_harness(started), || self.compile_misuses());
        let (harness, misuses) = (harness?, misuses?);

        let cases = self.checks()?.into_iter().filter_map(|check| Some((check, check.case()?)));
        let cases: Vec<_> = cases.collect();
        let cases = parallel::map(&cases, self.grader.options.jobs.get(), |&(check, case)| {
            Ok(Judged::new(check, self.judge_case(check, case, misuses.as_ref(), &harness)?))
        })?;
        Ok(Ok(Built { warnings, harness, cases }))
    }

    /// Runs every test anew.
    pub fn run(&self, built: &Result<Built, Verdict>) -> Result<Outcome> {
        let Built { warnings, harness, cases } = match built {
            Ok(built) => built,
            Err(verdict) => return Ok(Outcome::stopped(self.exercise.checks()?, verdict.clone())),
        };
        let checks = self.checks()?;
        let mut tests: Vec<_> =
            checks.iter().filter_map(|&check| Some((check, check.test()?))).collect();
        // A test that asks for more time is likely to end last, so it starts first.
        tests.sort_by_key(|(_, test)| Reverse(test.time_limit));
        let mut judged = parallel::map(&tests, tests.len(), |&(check, test)| {
            Ok(Judged::new(check, brief(self.run_test(harness, check, test)?)))
        })?;
        judged.extend_from_slice(cases);
        judged.sort_by_key(|judged| checks.iter().position(|check| check.name == judged.name));
        Ok(Outcome { stopped: None, warnings: warnings.clone(), checks: judged })
    }

    pub fn trace(&self, answer: &Sources, check: &Check, test: &Test) -> Result<Verdict> {
        match self.build(answer)? {
            Ok(built) => self.run_test(&built.harness, check, test),
            Err(verdict) => Ok(verdict),
        }
    }
}

/// A verdict with only as much evidence as a report shows.
fn brief(mut verdict: Verdict) -> Verdict {
    if verdict.is_pass() {
        return Verdict::passed();
    }
    if let Some(evidence) = &mut verdict.evidence {
        evidence.trace.drain(..evidence.trace.len().saturating_sub(STEPS_KEPT));
    }
    verdict
}
