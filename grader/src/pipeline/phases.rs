//! One answer's way through the phases: compile, run, judge. Nothing here is cached.

use std::mem;
use std::sync::Mutex;
use std::time::Duration;

use super::compile::{Build, BuiltChecks, Compiler};
use super::machine::Machine;
use super::queue::{Entry, Queue};
use super::request::{Owner, Progress, Request};
use super::run::Purpose;
use super::{judge, run};
use crate::course::{Check, Exercise, Test};
use crate::error::Result;
use crate::files::Sources;
use crate::verdict::{Judged, Observed, Outcome, Stop, Verdict};
use crate::{parallel, trace};

pub struct Phases {
    pub machine: Machine,
    pub compiler: Compiler,
    pub on_progress: Box<dyn Fn(Progress<'_>) + Send + Sync>,
}

pub struct Graded {
    pub outcome: Outcome,
    /// Whether nothing but the answer can have caused it, so that it may be cached.
    pub is_certain: bool,
}

/// How the run of one check went, whatever its verdict.
#[derive(Default)]
struct Ran {
    /// The machine showed a sign of trouble.
    is_doubtful: bool,
    took: Duration,
}

/// The verdicts on an answer's checks, as they come in.
struct Found {
    verdicts: Vec<Option<Judged>>,
    has_told: bool,
}

impl Phases {
    pub fn grade(&self, request: Request<'_>) -> Result<Graded> {
        self.run_all(request, &self.build(request)?)
    }

    pub fn prepare(&self, exercise: &Exercise) -> Result<()> {
        self.compiler.libraries(&self.machine, exercise, &self.on_progress).map(drop)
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
        let queue = Queue::new(&checks, self.machine.jobs, build.note())?;
        let outcome_of =
            |checks| Outcome { stopped: None, warnings: built.warnings.clone(), checks };
        let found = Mutex::new(Found { verdicts: vec![None; checks.len()], has_told: false });
        let runs = parallel::map(&queue.entries, self.machine.checks_at_once(), |&entry| {
            let Entry { check, index, place } = entry;
            let (verdict, ran) = self.judge(request, built, check, place, Purpose::Verdict)?;
            let judged = Judged::new(check, brief(verdict, request.answer));
            let (done, so_far) = found.lock().unwrap().add(index, judged);
            let exercise = request.exercise;
            if let Some(mut so_far) = so_far.filter(|_| *request.owner != Owner::Course) {
                let first = so_far.len() - 1;
                so_far[first] =
                    self.with_waiting_tasks(request, built, checks[first], so_far[first].clone())?;
                found.lock().unwrap().verdicts[first] = Some(so_far[first].clone());
                if done < checks.len() && *request.owner == Owner::Learner {
                    let so_far = &outcome_of(so_far);
                    (self.on_progress)(Progress::FirstFailure { exercise, so_far });
                }
            }
            (self.on_progress)(Progress::Checked { exercise, done, total: checks.len() });
            Ok(ran)
        })?;
        queue.remember(runs.iter().map(|ran| ran.took))?;
        let is_doubtful = build.is_doubtful || runs.iter().any(|ran| ran.is_doubtful);
        let verdicts = found.into_inner().unwrap().verdicts.into_iter().flatten().collect();
        Ok(Graded::new(outcome_of(verdicts), is_doubtful))
    }

    /// Runs one check, and keeps its whole trace even if it passes.
    pub fn trace(&self, request: Request<'_>, check: &Check) -> Result<Result<Verdict, Stop>> {
        match &self.build(request)?.result {
            Ok(built) => Ok(Ok(self.judge(request, built, check, 0, Purpose::Trace)?.0)),
            Err(reason) => Ok(Err(reason.clone())),
        }
    }

    /// A task that waits has no thread to be asked, so its line takes a second, traced run.
    fn with_waiting_tasks(
        &self,
        request: Request<'_>,
        built: &BuiltChecks,
        check: &Check,
        mut judged: Judged,
    ) -> Result<Judged> {
        if let Verdict::Failed(failure, observed) = &mut judged.verdict
            && observed.only_tasks_wait
            && built.program.has_lines
            && let (Verdict::Failed(again, traced), _) =
                self.judge(request, built, check, 0, Purpose::Trace)?
            && again == *failure
        {
            (observed.stands, observed.trace) = (traced.stands, trace::last_steps(traced.trace));
        }
        Ok(judged)
    }

    fn judge(
        &self,
        request: Request<'_>,
        built: &BuiltChecks,
        check: &Check,
        place: usize,
        purpose: Purpose,
    ) -> Result<(Verdict, Ran)> {
        if let Some(verdict) = built.decided.get(&check.name) {
            return Ok((verdict.clone(), Ran::default()));
        }
        let Test { time_limit } = *check.test().expect("the compiler decides every case");
        let (program, name) = (&built.program, check.name.as_str());
        let test = run::Test { program, name, arguments: &[], time_limit, purpose };
        let findings = run::test(&self.machine, test, place)?;
        let is_doubtful = findings.shortage.is_some() || findings.is_a_guess;
        let ran = Ran { is_doubtful, took: findings.took };
        Ok((judge::verdict(findings, request, time_limit)?, ran))
    }
}

impl Found {
    /// Gives how many are done, and the verdicts as far as the first failure if those are news.
    fn add(&mut self, index: usize, judged: Judged) -> (usize, Option<Vec<Judged>>) {
        self.verdicts[index] = Some(judged);
        (self.verdicts.iter().flatten().count(), self.as_far_as_the_first_failure())
    }

    /// Gives them once, as soon as they are all known.
    fn as_far_as_the_first_failure(&mut self) -> Option<Vec<Judged>> {
        let known = self.verdicts.iter().map_while(Option::as_ref);
        let first = known.clone().position(|judged| !judged.verdict.is_pass())?;
        let is_news = !mem::replace(&mut self.has_told, true);
        is_news.then(|| known.take(first + 1).cloned().collect())
    }
}

impl Graded {
    fn new(outcome: Outcome, is_doubtful: bool) -> Self {
        Self { is_certain: !is_doubtful && !outcome.is_doubtful(), outcome }
    }
}

/// A verdict with only as much evidence as a report shows.
fn brief(mut verdict: Verdict, answer: &Sources) -> Verdict {
    match &mut verdict {
        // A check that passes may print too, as when it provokes a panic.
        Verdict::Passed(observed) if prints(answer) && !observed.output.is_empty() => {
            let (secret, output) = (observed.secret, mem::take(&mut observed.output));
            *observed = Observed { secret, output, ..Observed::default() };
        }
        Verdict::Passed(observed) => *observed = Observed::default(),
        Verdict::Failed(_, observed) => {
            observed.trace = trace::last_steps(mem::take(&mut observed.trace));
        }
        _ => {}
    }
    verdict
}

fn prints(answer: &Sources) -> bool {
    answer
        .0
        .values()
        .any(|text| ["print!", "println!", "dbg!"].iter().any(|name| text.contains(name)))
}
