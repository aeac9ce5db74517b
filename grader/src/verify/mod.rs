//! Holding a course to its promises: right answers pass, and wrong ones are
//! caught and named.

mod bank;
mod mutants;
mod proof;
mod shape;

use std::num::NonZeroU32;

pub use self::bank::Bank;
use self::bank::{Mistake, NeedsLinux};
pub use self::mutants::{Fate, Mutant};
pub use self::shape::{Standard, held_to_quotas};
use crate::course::Course;
use crate::error::{Error, Result};
use crate::files::{self, Sources};
use crate::format::schema::Finding;
use crate::format::{terminal, wording};
use crate::pipeline::{Demo, Grader, Request};
use crate::sandbox;
use crate::verdict::{Judged, Outcome, Stop, Verdict};

#[derive(Clone, Copy)]
pub enum Runs {
    /// A cached verdict will do.
    Once,
    /// This many fresh runs of a right answer, and a quarter as many of a mistake.
    Steady(NonZeroU32),
}

pub struct Verifier<'a> {
    pub grader: &'a Grader,
    pub runs: Runs,
}

/// What is wrong with one exercise.
#[derive(Default)]
pub struct Findings {
    /// In its files, or whatever else kept a part of it from being tried.
    pub flaws: Vec<String>,
    /// In what its checks made of the known answers.
    pub problems: Vec<String>,
    pub mistakes: usize,
    pub alternatives: usize,
}

impl Verifier<'_> {
    /// An exercise that cannot be read or run has a flaw, and stops no other.
    pub fn verify(&self, course: &Course, name: &str, standard: Standard) -> Result<Findings> {
        let mut findings = Findings::default();
        let tried = course.exercise(name).and_then(|exercise| {
            let bank = Bank::load(&exercise)?;
            (findings.mistakes, findings.alternatives) =
                (bank.mistakes.len(), bank.alternatives.len());
            findings.flaws = shape::flaws(&bank, standard)?;
            self.try_answers(&bank, standard, &mut findings)
        });
        match tried {
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(Error::File { path, problem }) if path.starts_with(&course.root) => {
                findings.flaws.push(format!("{}: {problem}", files::relative(&path, &course.root)));
            }
            tried => findings.flaws.extend(tried.err().map(|error| error.to_string())),
        }
        Ok(findings)
    }

    fn try_answers(
        &self,
        bank: &Bank<'_>,
        standard: Standard,
        findings: &mut Findings,
    ) -> Result<()> {
        let (grader, exercise) = (self.grader, bank.exercise);
        let starter = grader.judge(Request::of_course(exercise, &exercise.starter))?;
        findings.starter(&starter);

        let reference = self.judge(bank, "reference", &bank.reference, None, findings)?;
        findings.right_answer("reference", &reference);
        if standard == Standard::Quotas {
            findings.no_warning("starter", &starter);
            findings.no_warning("reference", &reference);
        }
        for (name, answer) in &bank.alternatives {
            let name = format!("alternative `{name}`");
            let outcome = self.judge(bank, &name, answer, None, findings)?;
            findings.right_answer(&name, &outcome);
        }
        // Those have a flaw to their name already.
        let mut proven = Vec::from_iter(&bank.in_flawed_mistakes);
        for mistake in &bank.mistakes {
            let name = format!("mistake `{}`", mistake.name);
            if sandbox::is_portable() {
                proven.extend(mistake.also.iter().chain([&mistake.check]));
                self.try_portably(bank, &name, mistake, findings)?;
                continue;
            }
            let outcome = self.judge(bank, &name, &mistake.answer, Some(mistake), findings)?;
            findings.mistake(&name, mistake, &outcome);
            let is_proof = |name: &&String| {
                let named = outcome.failures().find(|failed| failed.name == **name);
                named.is_some_and(|failed| proof::is_the_checks_own(&failed.verdict))
            };
            proven.extend(mistake.also.iter().chain([&mistake.check]).filter(is_proof));
        }

        for check in exercise.checks()? {
            if !proven.contains(&&check.name) {
                findings.unproven(&check.name);
            }
        }
        if files::is_file(&exercise.lesson())?
            && let Some(output) = grader.test_lesson(exercise, &bank.reference)?
        {
            findings.problems.push(format!("a code block of the lesson fails:\n{output}"));
        }
        if let Some(source) = &exercise.demo()? {
            let request = Request::of_course(exercise, &bank.reference);
            findings.demo(&grader.test_demo(Demo { request, source, arguments: &[] })?);
        }
        Ok(())
    }

    /// Only its own check is run, since another may or may not meet a race. The order of the
    /// checks, and what each proves, are left to Linux.
    fn try_portably(
        &self,
        bank: &Bank<'_>,
        name: &str,
        mistake: &Mistake,
        findings: &mut Findings,
    ) -> Result<()> {
        if matches!(mistake.needs_linux, Some(NeedsLinux::Failure | NeedsLinux::Certainty)) {
            return Ok(());
        }
        let (request, only) =
            (Request::of_course(bank.exercise, &mistake.answer), [&*mistake.check]);
        let request = Request { only: Some(&only), ..request };
        let outcomes = match self.runs {
            Runs::Once => vec![self.grader.judge(request)?],
            Runs::Steady(runs) => self.grader.judge_repeatedly(request, runs.get().div_ceil(4))?,
        };
        if findings.compiles(name, &outcomes[0]) {
            let problem = outcomes.iter().find_map(|outcome| unlisted_need(mistake, outcome));
            findings.problems.extend(problem.map(|problem| format!("{name} {problem}")));
        }
        Ok(())
    }

    fn judge(
        &self,
        bank: &Bank<'_>,
        name: &str,
        answer: &Sources,
        mistake: Option<&Mistake>,
        findings: &mut Findings,
    ) -> Result<Outcome> {
        let request = Request::of_course(bank.exercise, answer);
        let Runs::Steady(runs) = self.runs else {
            // A mistake's later checks often run to their time limits, and prove nothing.
            let checks = bank.exercise.checks()?;
            let only = mistake.map(|mistake| mistake.checks_to_run(checks));
            return self.grader.judge(Request { only: only.as_deref(), ..request });
        };
        let runs = runs.get().div_ceil(if mistake.is_some() { 4 } else { 1 });
        let mut outcomes = self.grader.judge_repeatedly(request, runs)?;
        findings.unsteady(name, &outcomes);
        Ok(outcomes.swap_remove(0))
    }
}

impl Findings {
    fn starter(&mut self, outcome: &Outcome) {
        if !self.compiles("starter", outcome) {
            return;
        }
        for check in &outcome.checks {
            let problem = match (check.verdict.is_pass(), check.guard) {
                (true, false) => format!("passes `{}`, so mark it `guard`", check.name),
                (true, true) => continue,
                _ if check.verdict.does_not_fit() => {
                    format!("does not build with {}", describe(check))
                }
                (_, true) => format!("fails the guard {}", describe(check)),
                (_, false) => continue,
            };
            self.problems.push(format!("starter {problem}"));
        }
    }

    fn right_answer(&mut self, name: &str, outcome: &Outcome) {
        if self.compiles(name, outcome) {
            let failures = outcome.failures().map(describe);
            self.problems.extend(failures.map(|failure| format!("{name} fails {failure}")));
        }
    }

    fn mistake(&mut self, name: &str, mistake: &Mistake, outcome: &Outcome) {
        if !self.compiles(name, outcome) {
            return;
        }
        let (check, diagnosis) = (&mistake.check, &mistake.diagnosis);
        let is_passed = |name: &&String| outcome.failures().all(|failed| failed.name != **name);
        let passed = [check].into_iter().chain(&mistake.also).find(is_passed);
        let problem = match (outcome.failures().next(), passed) {
            (Some(first), _) if first.name != *check => {
                format!(
                    "should first fail `{check}`, and its learner would see {}",
                    describe(first)
                )
            }
            (_, Some(passed)) => format!("passes `{passed}`"),
            (Some(first), None)
                if !wording::verdict(&first.verdict).message.contains(diagnosis) =>
            {
                format!("should be told {diagnosis:?} by {}", describe(first))
            }
            _ => return,
        };
        self.problems.push(format!("{name} {problem}"));
    }

    /// Evidence may differ from run to run, and a status or a diagnosis may not.
    fn unsteady(&mut self, name: &str, outcomes: &[Outcome]) {
        for (index, first) in outcomes[0].checks.iter().enumerate() {
            let mut findings =
                outcomes.iter().map(|run| wording::verdict(&run.checks[index].verdict));
            let usual = wording::verdict(&first.verdict);
            let differs =
                |other: &Finding| (other.status, &other.message) != (usual.status, &usual.message);
            if let Some(other) = findings.find(differs) {
                let [one, another] = [usual, other].map(|finding| {
                    format!("{}:\n{}", finding.status.label(), terminal::plain_finding(&finding))
                });
                let check = &first.name;
                self.problems
                    .push(format!("{name} gets two verdicts from `{check}`\n{one}{another}"));
            }
        }
    }

    fn compiles(&mut self, name: &str, outcome: &Outcome) -> bool {
        let Some(reason) = &outcome.stopped else { return true };
        self.problems.push(format!(
            "{name} was not run:\n{}",
            terminal::plain_finding(&wording::stop(reason))
        ));
        false
    }

    fn no_warning(&mut self, name: &str, outcome: &Outcome) {
        if !outcome.warnings.is_empty() {
            self.problems.push(format!("{name} compiles with warnings:\n{}", outcome.warnings));
        }
    }

    fn demo(&mut self, result: &Result<Verdict, Stop>) {
        if !result.as_ref().is_ok_and(Verdict::is_pass) {
            let finding = result.as_ref().map_or_else(wording::stop, wording::verdict);
            let finding = terminal::plain_finding(&finding);
            self.problems.push(format!("the demo fails on the reference:\n{finding}"));
        }
    }

    fn unproven(&mut self, check: &str) {
        self.problems.push(format!(
            "no mistake fails `{check}` by the check's own diagnosis or assertion, so it may \
             test nothing; add one to mistakes.toml"
        ));
    }
}

/// What the portable checks got wrong about a mistake, that its entry does not say.
fn unlisted_need(mistake: &Mistake, outcome: &Outcome) -> Option<String> {
    let Mistake { check, diagnosis, needs_linux, .. } = mistake;
    let advice = |need| format!("(if only Linux gets it right, add `needs_linux = \"{need}\"`)");
    let Some(failed) = outcome.failures().next() else {
        return Some(format!("passes `{check}` {}", advice("to_fail")));
    };
    let is_named = wording::verdict(&failed.verdict).message.contains(diagnosis);
    (!is_named && needs_linux.is_none()).then(|| {
        format!("should be told {diagnosis:?} {} by {}", advice("to_be_named"), describe(failed))
    })
}

fn describe(check: &Judged) -> String {
    format!("`{}`:\n{}", check.name, terminal::plain_finding(&wording::verdict(&check.verdict)))
}
