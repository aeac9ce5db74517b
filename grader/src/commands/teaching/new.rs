//! `new`: start an exercise.

use crate::commands::{Conclusion, Context};
use crate::error::Result;
use crate::scaffold;

#[derive(clap::Args)]
pub struct Args {
    /// Such as `40_rate_limit`
    #[arg(value_name = "NN_name")]
    name: String,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        course.require_solutions()?;
        let paths = context.paths(&course);
        for path in scaffold::write(&course, &self.name)? {
            context.print(&format!("  {}\n", paths.in_course(&path)))?;
        }
        let name = self.name;
        context.print(&format!(
            "Make these your own, and run `cargo xtask verify {name}` as you go.\n"
        ))?;
        Ok(Conclusion::Success)
    }
}
