//! `mutants`: grade every small change to the references, to find gaps in the checks.

use crate::commands::{Conclusion, Context};
use crate::error::Result;
use crate::parallel;
use crate::verify::{Bank, Fate, Mutant};

#[derive(clap::Args)]
pub struct Args {
    /// The exercises whose references to mutate [default: all]
    #[arg(value_name = "EXERCISE")]
    exercises: Vec<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        course.require_solutions()?;
        let exercises = course.select(&self.exercises)?;
        let grader = context.grader_confined_if_possible(&course)?;

        let mut all = Vec::new();
        for exercise in &exercises {
            let bank = Bank::load(exercise)?;
            let mutants = Mutant::list(&bank, &context.cancel)?;
            let fates = context.progress.during("Mutating", mutants.len(), |step| {
                parallel::map(&mutants, grader.workers(), |mutant| {
                    mutant.fate(&grader, &bank).inspect(|_| step())
                })
            })?;
            for (mutant, _) in mutants.iter().zip(&fates).filter(|pair| *pair.1 == Fate::Survived) {
                context.print(&format!("survived: {}\n", mutant.name))?;
            }
            context.print(&tally(&exercise.name, &fates))?;
            all.extend(fates);
        }
        context.print(&tally("total", &all))?;
        Ok(Conclusion::success_if(!all.contains(&Fate::Survived)))
    }
}

fn tally(name: &str, fates: &[Fate]) -> String {
    let [caught, harmless, survived, unbuilt] =
        [Fate::Caught, Fate::Harmless, Fate::Survived, Fate::DoesNotCompile]
            .map(|wanted| fates.iter().filter(|&&fate| fate == wanted).count());
    format!(
        "{name}: {caught} caught, {harmless} harmless, {survived} survived, {unbuilt} did not compile\n"
    )
}
