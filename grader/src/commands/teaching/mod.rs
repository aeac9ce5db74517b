//! The commands of teachers and authors, and `pack`, which writes an archive as they do.

mod class;
mod collect;
mod distribute;
mod mutants;
mod new;
mod pack;
mod verify;

use super::{Conclusion, Context};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Put your answers in one zip, to hand in
    Pack(pack::Args),
    /// Write the students' repository
    Handout(distribute::HandoutArgs),
    /// Fetch each student's repository, as it was at their deadline. Exits 1 if some could not be
    Collect(collect::Args),
    /// Grade a whole class, confined
    Class(Box<class::ClassArgs>),
    /// Join the shards of a class
    Merge(class::MergeArgs),
    /// Total the results of several assignments for each student
    Term(class::TermArgs),
    /// Write the autograder zip for Gradescope
    Gradescope(distribute::GradescopeArgs),
    /// Write the autograder bundle for Classroom 50, with visible checks only
    Classroom50(distribute::Classroom50Args),
    /// Start an exercise of your own, from one that passes `verify`
    New(new::Args),
    /// Test the course itself: starters, references, alternatives, mistakes and lessons
    Verify(verify::Args),
    /// Grade every mutant of the references, to find gaps in the checks
    Mutants(mutants::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        match self {
            Self::Pack(args) => args.run(context),
            Self::Handout(args) => args.run(context),
            Self::Collect(args) => args.run(context),
            Self::Class(args) => args.run(context),
            Self::Merge(args) => args.run(context),
            Self::Term(args) => args.run(context),
            Self::Gradescope(args) => args.run(context),
            Self::Classroom50(args) => args.run(context),
            Self::New(args) => args.run(context),
            Self::Verify(args) => args.run(context),
            Self::Mutants(args) => args.run(context),
        }
    }
}
