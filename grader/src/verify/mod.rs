//! Holding a course to its promises: right answers pass, and wrong ones are
//! caught and named.

mod bank;
mod mutants;
mod proof;
mod review;
mod shape;

use std::num::NonZeroU32;

pub use self::bank::Bank;
use self::bank::{Mistake, NeedsLinux};
pub use self::mutants::{Fate, Mutant};
pub use self::review::Review;
pub use self::shape::{Standard, held_to_quotas};
use crate::course::Course;
use crate::error::{Error, Result};
use crate::files::{self, Sources};
use crate::pipeline::{Demo, Grader, Request};
use crate::sandbox;
use crate::verdict::Outcome;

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

impl Verifier<'_> {
    /// An exercise that cannot be read or run has a flaw, and stops no other.
    pub fn verify(&self, course: &Course, name: &str, standard: Standard) -> Result<Review> {
        let mut review = Review::default();
        let tried = course.exercise(name).and_then(|exercise| {
            let bank = Bank::load(&exercise)?;
            (review.mistakes, review.alternatives) = (bank.mistakes.len(), bank.alternatives.len());
            review.flaws = shape::flaws(&bank, standard)?;
            self.try_answers(&bank, standard, &mut review)
        });
        match tried {
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(Error::File { path, problem }) if path.starts_with(&course.root) => {
                review.flaws.push(format!("{}: {problem}", files::relative(&path, &course.root)));
            }
            tried => review.flaws.extend(tried.err().map(|error| error.to_string())),
        }
        Ok(review)
    }

    fn try_answers(&self, bank: &Bank<'_>, standard: Standard, review: &mut Review) -> Result<()> {
        let (grader, exercise) = (self.grader, bank.exercise);
        let starter = grader.judge(Request::of_course(exercise, &exercise.starter))?;
        review.starter(&starter);

        let reference = self.judge(bank, "reference", &bank.reference, None, review)?;
        review.right_answer("reference", &reference);
        if standard == Standard::Quotas {
            review.no_warning("starter", &starter);
            review.no_warning("reference", &reference);
        }
        for (name, answer) in &bank.alternatives {
            let name = format!("alternative `{name}`");
            let outcome = self.judge(bank, &name, answer, None, review)?;
            review.right_answer(&name, &outcome);
        }
        // A flawed mistake is reported already, so its checks are not called unproven too.
        let mut proven = Vec::from_iter(&bank.in_flawed_mistakes);
        for mistake in &bank.mistakes {
            let name = format!("mistake `{}`", mistake.name);
            if sandbox::is_portable() {
                proven.extend(mistake.checks_named());
                self.try_portably(bank, &name, mistake, review)?;
                continue;
            }
            let outcome = self.judge(bank, &name, &mistake.answer, Some(mistake), review)?;
            review.mistake(&name, mistake, &outcome);
            let is_proof = |name: &&String| {
                let named = outcome.failures().find(|failed| failed.name == **name);
                named.is_some_and(|failed| proof::is_the_checks_own(&failed.verdict))
            };
            proven.extend(mistake.checks_named().filter(is_proof));
        }

        for check in exercise.checks()? {
            if !proven.contains(&&check.name) {
                review.unproven(&check.name);
            }
        }
        if files::is_file(&exercise.lesson())?
            && let Some(output) = grader.test_lesson(exercise, &bank.reference)?
        {
            review.problems.push(format!("a code block of the lesson fails:\n{output}"));
        }
        if let Some(source) = &exercise.demo()? {
            let request = Request::of_course(exercise, &bank.reference);
            review.demo(&grader.test_demo(Demo { request, source, arguments: &[] })?);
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
        review: &mut Review,
    ) -> Result<()> {
        if matches!(mistake.needs_linux, Some(NeedsLinux::Failure | NeedsLinux::Certainty)) {
            return Ok(());
        }
        let (request, only) =
            (Request::of_course(bank.exercise, &mistake.answer), [&*mistake.check]);
        let request = Request { only: Some(&only), ..request };
        let outcomes = match self.runs {
            Runs::Once => vec![self.grader.judge(request)?],
            Runs::Steady(runs) => self.grader.judge_repeatedly(request, of_a_mistake(runs))?,
        };
        review.portable_mistake(name, mistake, &outcomes);
        Ok(())
    }

    fn judge(
        &self,
        bank: &Bank<'_>,
        name: &str,
        answer: &Sources,
        mistake: Option<&Mistake>,
        review: &mut Review,
    ) -> Result<Outcome> {
        let request = Request::of_course(bank.exercise, answer);
        let Runs::Steady(runs) = self.runs else {
            // A mistake's later checks often run to their time limits, and prove nothing.
            let checks = bank.exercise.checks()?;
            let only = mistake.map(|mistake| mistake.checks_to_run(checks));
            return self.grader.judge(Request { only: only.as_deref(), ..request });
        };
        let runs = if mistake.is_some() { of_a_mistake(runs) } else { runs.get() };
        let mut outcomes = self.grader.judge_repeatedly(request, runs)?;
        review.unsteady(name, &outcomes);
        Ok(outcomes.swap_remove(0))
    }
}

fn of_a_mistake(runs: NonZeroU32) -> u32 {
    runs.get().div_ceil(4)
}
