//! From answers to a report: build, run, judge, score.
//!
//! `grade`, `watch`, `class` and `verify` all come through [`Grader`]. Nothing
//! here prints.

mod advice;
mod answer;
mod attempt;
mod cache;
mod cases;
mod dependencies;
mod diagnostics;
mod ending;
mod harness;
mod monitor;
mod records;
mod rustc;
mod scratch;
mod seal;
mod slot;
mod sockets;
mod supervise;
mod toolchain;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{RwLock, RwLockReadGuard};

use self::attempt::Attempt;
use self::cache::{Cache, InHand};
use self::dependencies::Dependencies;
pub use self::slot::Owner;
use self::toolchain::Toolchain;
use crate::course::{Check, Course, Exercise, Test, canonical};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::files::Sources;
use crate::parallel::{self, Cancel, Permit, Permits};
use crate::report::{ExerciseReport, Provenance, Report};
use crate::sandbox::{self, Confinement};
use crate::submission::{Answer, Taken};
use crate::verdict::{Outcome, Status, Verdict};

const GRADER: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("WAKELAB_SOURCE_ID"));

/// Checks mostly sleep, so several share a core.
const CHECKS_PER_CORE: usize = 6;

pub struct Options {
    pub build_folder: PathBuf,
    pub jobs: NonZeroUsize,
    pub confinement: Confinement,
    pub cancel: Cancel,
    pub on_progress: Box<dyn Fn(Progress<'_>) + Send + Sync>,
}

pub enum Progress<'a> {
    BuildingDependencies(&'a Exercise),
    Building(&'a Exercise),
}

pub struct Grader {
    options: Options,
    toolchain: Toolchain,
    dependencies: Dependencies,
    cache: Cache,
    compilers: Permits,
    checks: Permits,
    /// Every process holds this for reading, so that one can run alone.
    machine: RwLock<()>,
    in_hand: InHand,
}

/// Leave for one process to run, beside others.
type Turn<'a> = (Permit<'a>, RwLockReadGuard<'a, ()>);

impl Grader {
    pub fn new(course: &Course, mut options: Options) -> Result<Self> {
        fs_err::create_dir_all(&options.build_folder)?;
        options.build_folder = canonical(&options.build_folder)?;
        let build = &options.build_folder;
        if options.confinement == Confinement::Full {
            sandbox::confinement_available(&[&course.root, build]).map_err(Error::CannotConfine)?;
        }
        let cache = Cache::open(build.join("verdicts"))?;
        Ok(Self {
            toolchain: Toolchain::find(&course.root, &cache)?,
            dependencies: Dependencies::new(&course.root, build.join("dependencies"))?,
            cache,
            compilers: Permits::new(options.jobs.get()),
            checks: Permits::new(options.jobs.get() * CHECKS_PER_CORE),
            machine: RwLock::default(),
            in_hand: InHand::default(),
            options,
        })
    }

    /// How many answers to work on at once, to keep every core busy.
    pub fn workers(&self) -> usize {
        self.options.jobs.get() * 2 - 1
    }

    /// Grades each exercise's answer, calling `finished` after each.
    pub fn report(
        &self,
        answers: &[(&Exercise, Taken)],
        owner: &Owner,
        finished: &(dyn Fn() + Sync),
    ) -> Result<Report> {
        let reports = parallel::map(answers, self.workers(), |(exercise, taken)| {
            self.grade(exercise, taken, owner).inspect(|_| finished())
        })?;
        Ok(Report::new(self.provenance(answers.iter().map(|answer| answer.0))?, reports))
    }

    pub fn grade(
        &self,
        exercise: &Exercise,
        taken: &Taken,
        owner: &Owner,
    ) -> Result<ExerciseReport> {
        let stopped = |status, message: &str| {
            Ok(Outcome::stopped(exercise.checks()?, Verdict::new(status, message)))
        };
        let outcome = self.cached(exercise, &taken.answer, owner, || match &taken.answer {
            Answer::Files(files) if *files != exercise.starter => {
                match Attempt::new(self, exercise, owner).and_then(|new| new.judge(files)) {
                    Err(Error::PastDeadline) => {
                        stopped(Status::TimeLimit, "The time for the whole submission ran out.")
                    }
                    judged => judged,
                }
            }
            Answer::Files(_) => stopped(Status::Untouched, "The starter is unchanged."),
            Answer::Missing => stopped(Status::Missing, "There is no `src/lib.rs`."),
            Answer::Refused(reason) => stopped(Status::Refused, reason),
        })?;
        Ok(ExerciseReport::new(exercise, taken, outcome))
    }

    /// Makes the next [`Self::grade`] of this answer run its checks again.
    pub fn forget(&self, exercise: &Exercise, taken: &Taken) -> Result<()> {
        self.cache.remove(&exercise.name, &self.key(exercise, &taken.answer)?)
    }

    /// Builds the exercise's dependencies ahead of any answer.
    pub fn prepare(&self, exercise: &Exercise) -> Result<()> {
        self.libraries(exercise).map(drop)
    }

    /// Builds the checks against the starter, so that a learner's first edit
    /// finds incremental state.
    pub fn warm_up(&self, exercise: &Exercise) -> Result<()> {
        Attempt::new(self, exercise, &Owner::Learner)?.build(&exercise.starter).map(drop)
    }

    /// Runs `only` that check, or else all, on one of the course's own answers,
    /// even the starter.
    pub fn judge_cached(
        &self,
        exercise: &Exercise,
        answer: &Sources,
        only: Option<&str>,
    ) -> Result<Outcome> {
        let owner = &Owner::Course;
        self.cached(exercise, &("judged", only, answer), owner, || {
            Attempt { only, ..Attempt::new(self, exercise, owner)? }.judge(answer)
        })
    }

    /// Builds one of the course's own answers once, for `runs` fresh outcomes.
    pub fn judge_repeatedly(
        &self,
        exercise: &Exercise,
        answer: &Sources,
        runs: u32,
    ) -> Result<Vec<Outcome>> {
        let attempt = Attempt::new(self, exercise, &Owner::Course)?;
        let built = attempt.build(answer)?;
        (0..runs).map(|_| attempt.run(&built)).collect()
    }

    /// Runs one test, and keeps its whole trace even if it passes.
    pub fn trace(
        &self,
        exercise: &Exercise,
        answer: &Sources,
        owner: &Owner,
        check: &Check,
        test: &Test,
    ) -> Result<Verdict> {
        Attempt::new(self, exercise, owner)?.trace(answer, check, test)
    }

    pub fn provenance<'a>(
        &self,
        exercises: impl Iterator<Item = &'a Exercise>,
    ) -> Result<Provenance> {
        let (mut parts, mut hidden_checks) = (Vec::new(), false);
        for exercise in exercises {
            parts.push((&exercise.digest, exercise.weight(), self.dependencies.digest(exercise)?));
            hidden_checks |= exercise.has_hidden_checks;
        }
        Ok(Provenance {
            course: digest(parts),
            hidden_checks,
            grader: format!("wakelab {GRADER}"),
            toolchain: self.toolchain.version().to_owned(),
            sandbox: self.options.confinement.to_string(),
        })
    }

    /// Waits until one more process of the kind that `permits` counts may run.
    fn turn<'a>(&'a self, permits: &'a Permits) -> Turn<'a> {
        (permits.take(), self.machine.read().unwrap())
    }

    /// A digest of `subject`, and of all else that a result for it depends on.
    fn key(&self, exercise: &Exercise, subject: &impl std::hash::Hash) -> Result<String> {
        let machinery = (GRADER, &self.toolchain.identity, self.options.confinement);
        Ok(digest((subject, &exercise.digest, self.dependencies.digest(exercise)?, machinery)))
    }

    fn cached(
        &self,
        exercise: &Exercise,
        answer: &impl std::hash::Hash,
        owner: &Owner,
        judge: impl FnOnce() -> Result<Outcome>,
    ) -> Result<Outcome> {
        let key = self.key(exercise, answer)?;
        let entry = self.in_hand.entry_for(&key);
        let mut doubtful = entry.lock().unwrap();
        if let Some(outcome) = doubtful.clone().or_else(|| self.cache.get(&exercise.name, &key)) {
            return Ok(outcome);
        }
        let outcome = judge()?;
        if !outcome.failures().any(|check| check.verdict.status.is_doubtful()) {
            self.cache.put(&exercise.name, &key, &outcome)?;
        } else if *owner == Owner::Student {
            *doubtful = Some(outcome.clone());
        }
        Ok(outcome)
    }
}
