//! From answers to a report.
//!
//! ```text
//! request → compile → built checks → run → findings → judge → verdicts
//! ```
//!
//! `phases` connects those three. [`Grader`] puts a cache around them, tries again
//! after a fault, and holds each failure against the `control`. Nothing here prints.

mod cache;
mod compile;
mod control;
mod demo;
mod judge;
mod machine;
mod phases;
mod queue;
mod request;
mod run;
mod scratch;
mod trial;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitStatus;

use self::cache::{Cache, InHand, Key, Subject};
use self::compile::{Compiler, Toolchain};
pub use self::demo::Demo;
use self::machine::Machine;
use self::phases::{Graded, Phases};
pub use self::request::{Owner, Progress, Request};
use crate::course::{Check, Course, Exercise};
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::files::{self, Sources};
use crate::parallel::{self, Cancel};
use crate::report::{ExerciseReport, Provenance, Report};
use crate::sandbox::{self, Confinement};
use crate::submission::{Answer, Taken};
use crate::verdict::{Outcome, Stop, Verdict};

const GRADER: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("WAKELAB_SOURCE_ID"));

pub struct Options {
    pub build_folder: PathBuf,
    pub jobs: NonZeroUsize,
    pub confinement: Confinement,
    /// Calls off the grading.
    pub cancel: Cancel,
    /// Calls off the search for the toolchain, which comes before any job or deadline.
    pub quit: Cancel,
    pub on_progress: Box<dyn Fn(Progress<'_>) + Send + Sync>,
}

pub struct Grader {
    phases: Phases,
    cache: Cache,
    in_hand: InHand,
}

/// Which earlier outcome of an equal answer will do.
#[derive(Clone, Copy, PartialEq)]
pub enum Reuse {
    Nothing,
    Cached,
    /// Also a doubtful one from this run, so that equal answers in a class score alike.
    AnyOfThisRun,
}

impl Grader {
    pub fn new(course: &Course, options: Options) -> Result<Self> {
        let Options { build_folder, jobs, confinement, cancel, quit, on_progress } = options;
        fs_err::create_dir_all(&build_folder)?;
        let build = files::canonical(&build_folder)?;
        if confinement == Confinement::Full {
            sandbox::confinement_available(&[&course.root, &build])?;
        }
        let cache = Cache::open(build.join("verdicts"))?;
        let toolchain = with_a_retry(&quit, || Toolchain::find(&course.root, &cache, &quit))?;
        let compiler = Compiler::new(&course.root, &build, toolchain)?;
        let machine = Machine::new(jobs.get(), confinement, cancel);
        let phases = Phases { machine, compiler, on_progress };
        Ok(Self { phases, cache, in_hand: InHand::default() })
    }

    /// How many answers to work on at once.
    pub fn workers(&self) -> usize {
        self.phases.machine.workers()
    }

    /// Grades each exercise's answer, calling `finished` after each.
    pub fn report(
        &self,
        answers: &[(&Exercise, Taken)],
        owner: &Owner,
        finished: &(dyn Fn() + Sync),
    ) -> Result<Report> {
        let exercises = parallel::map(answers, self.workers(), |(exercise, taken)| {
            self.grade(exercise, taken, owner, Reuse::Cached).inspect(|_| finished())
        })?;
        Ok(Report {
            produced_by: self.provenance(answers.iter().map(|answer| answer.0)),
            exercises,
        })
    }

    pub fn grade(
        &self,
        exercise: &Exercise,
        taken: &Taken,
        owner: &Owner,
        reuse: Reuse,
    ) -> Result<ExerciseReport> {
        let outcome = match &taken.answer {
            Answer::Files(answer) if *answer != exercise.starter => {
                match self
                    .with_a_retry(|| self.controlled(Request::new(exercise, answer, owner), reuse))
                {
                    Err(Error::PastDeadline) => self.stopped(exercise, Stop::PastDeadline),
                    outcome => outcome,
                }
            }
            Answer::Files(_) => self.stopped(exercise, Stop::Untouched),
            Answer::Missing => self.stopped(exercise, Stop::Missing),
            Answer::Refused(reason) => self.stopped(exercise, Stop::Refused(reason.clone())),
        };
        Ok(ExerciseReport::new(exercise, taken, outcome?))
    }

    /// Builds the exercise's dependencies ahead of any answer.
    pub fn prepare(&self, exercise: &Exercise) -> Result<()> {
        self.with_a_retry(|| self.phases.prepare(exercise))
    }

    /// Does what a learner's first edit would otherwise wait for.
    pub fn warm_up(&self, exercise: &Exercise) -> Result<()> {
        self.phases.build(Request::new(exercise, &exercise.starter, &Owner::Learner))?;
        if let Some(reference) = exercise.reference_if_any()? {
            self.judge(Request::of_course(exercise, &reference))?;
        }
        Ok(())
    }

    /// The outcome of one of the course's own answers, even the starter, with no control.
    pub fn judge(&self, request: Request<'_>) -> Result<Outcome> {
        self.with_a_retry(|| self.cached(request, Reuse::Cached))
    }

    /// Like [`Self::judge`], with one build and `runs` fresh outcomes.
    pub fn judge_repeatedly(&self, request: Request<'_>, runs: u32) -> Result<Vec<Outcome>> {
        let build = self.phases.build(request)?;
        (0..runs).map(|_| Ok(self.phases.run_all(request, &build)?.outcome)).collect()
    }

    /// Runs one test, and keeps its whole trace even if it passes.
    pub fn trace(&self, request: Request<'_>, check: &Check) -> Result<Result<Verdict, Stop>> {
        self.with_a_retry(|| self.phases.trace(request, check))
    }

    pub fn trace_demo(&self, demo: Demo<'_>) -> Result<Result<Verdict, Stop>> {
        self.with_a_retry(|| demo.trace(&self.phases))
    }

    pub fn run_demo(&self, demo: Demo<'_>) -> Result<Result<ExitStatus, Stop>> {
        demo.run(&self.phases)
    }

    /// Runs the demo on one of the course's own answers, unless it has gone well before.
    pub fn test_demo(&self, demo: Demo<'_>) -> Result<Result<Verdict, Stop>> {
        let subject = Subject::Demo { source: demo.source, answer: demo.request.answer };
        let key = self.key(demo.request.exercise, &subject);
        if self.cache.get(&key) == Some(true) {
            return Ok(Ok(Verdict::passed()));
        }
        let result = self.trace_demo(demo)?;
        self.cache.put(&key, &result.as_ref().is_ok_and(Verdict::is_pass))?;
        Ok(result)
    }

    /// What clippy says of the learner's answer: nothing, if it is not installed.
    pub fn advice(&self, exercise: &Exercise, answer: &Sources) -> Result<String> {
        let Phases { machine, compiler, .. } = &self.phases;
        if !compiler.has_clippy() {
            return Ok(String::new());
        }
        let request = Request::new(exercise, answer, &Owner::Learner);
        let key = self.key(exercise, &Subject::Advice(answer));
        self.cache.get_or_make(&key, || compiler.advice(machine, request))
    }

    /// Runs the lesson's code blocks on the reference. Gives the output if one fails.
    pub fn test_lesson(&self, exercise: &Exercise, reference: &Sources) -> Result<Option<String>> {
        let text = &files::read_text(&exercise.lesson())?;
        let key = self.key(exercise, &Subject::Lesson { text, reference });
        if self.cache.get(&key) == Some(true) {
            return Ok(None);
        }
        let Phases { machine, compiler, .. } = &self.phases;
        let failure =
            compiler.test_lesson(machine, Request::of_course(exercise, reference), text)?;
        self.cache.put(&key, &failure.is_none())?;
        Ok(failure)
    }

    pub fn provenance<'a>(&self, exercises: impl Iterator<Item = &'a Exercise>) -> Provenance {
        let Phases { machine, compiler, .. } = &self.phases;
        let (mut parts, mut hidden_checks) = (Vec::new(), true);
        for exercise in exercises {
            parts.push((
                &exercise.digest,
                exercise.weight(),
                compiler.dependencies_digest(exercise),
            ));
            hidden_checks &= exercise.has_hidden_checks;
        }
        Provenance {
            course: digest(parts),
            hidden_checks,
            grader: format!("wakelab {GRADER}"),
            toolchain: compiler.toolchain.version().to_owned(),
            sandbox: machine.confinement.to_string(),
        }
    }

    /// An outcome in which every failure is the answer's, and not a broken check's.
    fn controlled(&self, request: Request<'_>, reuse: Reuse) -> Result<Outcome> {
        let exercise = request.exercise;
        let outcome = self.cached(request, reuse)?;
        let outcome_of =
            |answer: &Sources| self.cached(Request::of_course(exercise, answer), Reuse::Cached);
        if let Err(error) = control::require_sound_checks(exercise, &outcome, outcome_of) {
            // Whatever failed both may have been the machine, and may pass.
            let own = [exercise.reference_if_any()?, Some(exercise.starter.clone())];
            for answer in own.iter().flatten().chain([request.answer]) {
                self.cache.remove(&self.key(exercise, &Subject::Checks { answer, only: None }))?;
            }
            return Err(error);
        }
        Ok(outcome)
    }

    fn cached(&self, request: Request<'_>, reuse: Reuse) -> Result<Outcome> {
        let Request { exercise, answer, only, .. } = request;
        let key = self.key(exercise, &Subject::Checks { answer, only });
        let entry = self.in_hand.entry_for(&key);
        let mut of_this_run = entry.lock().unwrap();
        if reuse == Reuse::Nothing {
            self.cache.remove(&key)?;
        }
        let doubtful = of_this_run.clone().filter(|_| reuse == Reuse::AnyOfThisRun);
        if let Some(outcome) = doubtful.or_else(|| self.cache.get(&key)) {
            return Ok(outcome);
        }
        let Graded { outcome, is_certain } = self.phases.grade(request)?;
        if is_certain {
            self.cache.put(&key, &outcome)?;
        } else if reuse == Reuse::AnyOfThisRun {
            *of_this_run = Some(outcome.clone());
        }
        Ok(outcome)
    }

    fn with_a_retry<T>(&self, job: impl Fn() -> Result<T>) -> Result<T> {
        with_a_retry(&self.phases.machine.cancel, job)
    }

    fn stopped(&self, exercise: &Exercise, reason: Stop) -> Result<Outcome> {
        let key = self.key(exercise, &Subject::Stopped(&reason));
        self.cache.get_or_make(&key, || Ok(Outcome::stopped(exercise.checks()?, reason)))
    }

    fn key(&self, exercise: &Exercise, subject: &Subject<'_>) -> Key {
        let Phases { machine, compiler, .. } = &self.phases;
        let system = (machine.confinement, sandbox::is_portable());
        let machinery = (GRADER, &compiler.toolchain.identity, system);
        // With fewer stages, the same checks may no longer be valid.
        let checks = (&exercise.digest, exercise.stages.len());
        let context = (checks, compiler.dependencies_digest(exercise), machinery);
        Key::new(&exercise.name, subject, context)
    }
}

fn with_a_retry<T>(cancel: &Cancel, job: impl Fn() -> Result<T>) -> Result<T> {
    match job() {
        Err(fault) if fault.may_pass() => match cancel.check().and_then(|()| job()) {
            // The time went on the fault, so its lack must not become a score.
            Err(Error::PastDeadline) => Err(fault),
            second => second,
        },
        first => first,
    }
}
