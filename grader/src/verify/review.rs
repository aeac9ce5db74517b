//! Holding the outcomes of an exercise's known answers against what they should be.

use super::bank::Mistake;
use crate::format::schema::Finding;
use crate::format::{terminal, wording};
use crate::verdict::{Judged, Outcome, Stop, Verdict};

/// What is wrong with one exercise.
#[derive(Default)]
pub struct Review {
    /// In its files, or whatever else kept a part of it from being tried.
    pub flaws: Vec<String>,
    /// In what its checks made of the known answers.
    pub problems: Vec<String>,
    pub mistakes: usize,
    pub alternatives: usize,
}

impl Review {
    pub(super) fn starter(&mut self, outcome: &Outcome) {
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

    pub(super) fn right_answer(&mut self, name: &str, outcome: &Outcome) {
        if self.compiles(name, outcome) {
            let failures = outcome.failures().map(describe);
            self.problems.extend(failures.map(|failure| format!("{name} fails {failure}")));
        }
    }

    pub(super) fn mistake(&mut self, name: &str, mistake: &Mistake, outcome: &Outcome) {
        if !self.compiles(name, outcome) {
            return;
        }
        let (check, diagnosis) = (&mistake.check, &mistake.diagnosis);
        let is_passed = |name: &&String| outcome.failures().all(|failed| failed.name != **name);
        let passed = mistake.checks_named().find(is_passed);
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

    pub(super) fn portable_mistake(&mut self, name: &str, mistake: &Mistake, outcomes: &[Outcome]) {
        if self.compiles(name, &outcomes[0]) {
            let problem = outcomes.iter().find_map(|outcome| unlisted_need(mistake, outcome));
            self.problems.extend(problem.map(|problem| format!("{name} {problem}")));
        }
    }

    /// Evidence may differ from run to run, and a status or a diagnosis may not.
    pub(super) fn unsteady(&mut self, name: &str, outcomes: &[Outcome]) {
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

    pub(super) fn no_warning(&mut self, name: &str, outcome: &Outcome) {
        if !outcome.warnings.is_empty() {
            self.problems.push(format!("{name} compiles with warnings:\n{}", outcome.warnings));
        }
    }

    pub(super) fn demo(&mut self, result: &Result<Verdict, Stop>) {
        if !result.as_ref().is_ok_and(Verdict::is_pass) {
            let finding = result.as_ref().map_or_else(wording::stop, wording::verdict);
            let finding = terminal::plain_finding(&finding);
            self.problems.push(format!("the demo fails on the reference:\n{finding}"));
        }
    }

    pub(super) fn unproven(&mut self, check: &str) {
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
