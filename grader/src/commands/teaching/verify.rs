//! `verify`: test the course itself.

use std::num::NonZeroU32;

use crate::assignment::Assignment;
use crate::commands::{Conclusion, Context};
use crate::error::{Error, Result};
use crate::format::style::{BAD, GOOD, paint};
use crate::format::text::indented;
use crate::parallel;
use crate::verify::{Review, Runs, Standard, Verifier, held_to_quotas};

#[derive(clap::Args)]
pub struct Args {
    /// The exercises to verify [default: all]
    #[arg(value_name = "EXERCISE")]
    exercises: Vec<String>,
    /// Verify the exercises of `assignments/NAME.toml`
    #[arg(long, value_name = "NAME", conflicts_with = "exercises")]
    assignment: Option<String>,
    /// Test steadiness: run each right answer N times and each mistake a quarter as
    /// often, with no cached verdict, and require the same verdicts every time
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "20")]
    steady: Option<NonZeroU32>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        course.require_solutions()?;
        let names = match &self.assignment {
            // Names alone, so that an exercise which cannot be read stops no other.
            None => course.names_meant_by(&self.exercises)?,
            Some(name) => Assignment::load(&course, name)?.1.into_iter().map(|e| e.name).collect(),
        };
        let with_quotas = held_to_quotas(&course)?;
        let grader = context.grader_confined_if_possible(&course)?;
        let verifier =
            Verifier { grader: &grader, runs: self.steady.map_or(Runs::Once, Runs::Steady) };

        let all = context.progress.during("Verifying", names.len(), |step| {
            parallel::map(&names, grader.workers(), |name| {
                let standard =
                    if with_quotas.contains(name) { Standard::Quotas } else { Standard::Sound };
                let review = verifier.verify(&course, name, standard)?;
                context.cancel.check()?;
                let problems = review.flaws.iter().chain(&review.problems);
                let listed: String = problems.map(|problem| indented(problem, 6)).collect();
                let label = if listed.is_empty() { paint(GOOD, "ok") } else { paint(BAD, "NO") };
                context.print(&format!("  {label}  {name}\n{listed}"))?;
                step();
                Ok(review)
            })
        })?;

        let count = |of: fn(&Review) -> usize| all.iter().map(of).sum::<usize>();
        let problems = count(|review| review.flaws.len() + review.problems.len());
        context.print(&format!(
            "exercises: {}, mistakes: {}, alternatives: {}, problems: {problems}\n",
            all.len(),
            count(|review| review.mistakes),
            count(|review| review.alternatives),
        ))?;
        match all.iter().find_map(|review| review.flaws.first()) {
            Some(first) => {
                Err(Error::Usage(format!("not all could be verified. Begin with {first}")))
            }
            None => Ok(Conclusion::success_if(problems == 0)),
        }
    }
}
