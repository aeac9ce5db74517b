//! One answer's way through the stages: compile, run, judge. Nothing here is cached.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::compile::{Build, BuiltChecks, Compiler};
use super::machine::Machine;
use super::request::{Progress, Request};
use super::{judge, run};
use crate::course::{Check, Test};
use crate::error::Result;
use crate::parallel;
use crate::verdict::{Judged, Outcome, Stop, Verdict};

/// Enough of a failed check's trace to see what led up to it.
const STEPS_KEPT: usize = 12;

pub struct Stages {
    pub machine: Machine,
    pub compiler: Compiler,
    pub on_progress: Box<dyn Fn(Progress<'_>) + Send + Sync>,
}

pub struct Graded {
    pub outcome: Outcome,
    /// Whether nothing but the answer can have caused it, so that it may be cached.
    pub is_certain: bool,
}

impl Stages {
    pub fn grade(&self, request: Request<'_>) -> Result<Graded> {
        self.run_all(request, &self.build(request)?)
    }

    pub fn prepare(&self, request: Request<'_>) -> Result<()> {
        let announce = || (self.on_progress)(Progress::BuildingDependencies(request.exercise));
        self.compiler.libraries(&self.machine, request.exercise, &announce).map(drop)
    }

    pub fn build(&self, request: Request<'_>) -> Result<Build> {
        self.compiler.build(&self.machine, request, &self.on_progress)
    }

    /// Runs every test anew.
    pub fn run_all(&self, request: Request<'_>, build: &Build) -> Result<Graded> {
        let built = match &build.result {
            Ok(built) => built,
            Err(reason) => {
                let outcome = Outcome::stopped(request.exercise.checks()?, reason.clone());
                return Ok(Graded::new(outcome, build.is_doubtful));
            }
        };
        let checks = request.checks()?;
        let mut in_turn: Vec<_> = checks.iter().copied().enumerate().collect();
        // A test that asks for more time is likely to end last, so it starts first.
        in_turn.sort_by_key(|(_, check)| Reverse(check.test().map(|test| test.time_limit)));
        let finished = AtomicUsize::new(0);
        let mut found =
            parallel::map(&in_turn, self.machine.checks_at_once(), |&(place, check)| {
                let (verdict, is_doubtful) = self.judge(request, built, check)?;
                let done = finished.fetch_add(1, Ordering::Relaxed) + 1;
                (self.on_progress)(Progress::Checked {
                    exercise: request.exercise,
                    done,
                    total: checks.len(),
                });
                Ok((place, Judged::new(check, brief(verdict)), is_doubtful))
            })?;
        found.sort_by_key(|&(place, ..)| place);

        let is_doubtful = build.is_doubtful || found.iter().any(|&(.., doubtful)| doubtful);
        let checks = found.into_iter().map(|(_, judged, _)| judged).collect();
        Ok(Graded::new(
            Outcome { stopped: None, warnings: built.warnings.clone(), checks },
            is_doubtful,
        ))
    }

    /// Runs one check, and keeps its whole trace even if it passes.
    pub fn trace(&self, request: Request<'_>, check: &Check) -> Result<Result<Verdict, Stop>> {
        match &self.build(request)?.result {
            Ok(built) => Ok(Ok(self.judge(request, built, check)?.0)),
            Err(reason) => Ok(Err(reason.clone())),
        }
    }

    /// Also says whether the machine showed a sign of trouble.
    fn judge(
        &self,
        request: Request<'_>,
        built: &BuiltChecks,
        check: &Check,
    ) -> Result<(Verdict, bool)> {
        if let Some(verdict) = built.decided.get(&check.name) {
            return Ok((verdict.clone(), false));
        }
        let Test { time_limit } = *check.test().expect("the compiler decides every case");
        let findings = run::test(&self.machine, &built.program, &check.name, time_limit)?;
        let is_doubtful = findings.shortage.is_some();
        Ok((judge::verdict(findings, request, time_limit)?, is_doubtful))
    }
}

impl Graded {
    fn new(outcome: Outcome, is_doubtful: bool) -> Self {
        Self { is_certain: !is_doubtful && !outcome.is_doubtful(), outcome }
    }
}

/// A verdict with only as much evidence as a report shows.
fn brief(mut verdict: Verdict) -> Verdict {
    match &mut verdict {
        Verdict::Passed(observed) => *observed = Default::default(),
        Verdict::Failed(_, observed) => {
            observed.trace.drain(..observed.trace.len().saturating_sub(STEPS_KEPT));
        }
        _ => {}
    }
    verdict
}
