//! `update`: take a newer copy of the course, and say what that changed.

use std::path::PathBuf;

use super::{Conclusion, Context};
use crate::course::{Course, Layout};
use crate::error::Result;
use crate::format::paths::Paths;
use crate::format::text::{counted, one_line};
use crate::learner::{self, Plan};

#[derive(clap::Args)]
pub struct Args {
    /// A newer clone or handout
    #[arg(value_name = "DIR")]
    newer: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let newer = Course::find(&self.newer)?;
        let paths = context.paths(&course);
        context.print(&learner::update(&course, &newer, &context.cancel, |plan| {
            summary(plan, &paths)
        })?)?;
        Ok(Conclusion::Success)
    }
}

/// The long lists come first, so that what needs the learner's attention stays in view.
fn summary(plan: &Plan, paths: &Paths) -> String {
    let mut lines = Vec::new();
    let backup = paths.in_course(&plan.backup);
    for (heading, files) in [
        ("These files were replaced. Yours are in", &plan.replaced),
        ("These files are not in the newer course, and have moved to", &plan.withdrawn),
        ("These were in the way of a renamed exercise, and have moved to", &plan.in_the_way),
    ] {
        if !files.is_empty() {
            lines.push(format!("{heading} {backup}"));
            lines.extend(files.iter().map(|path| format!("  {}", one_line(path))));
        }
    }
    let count = plan.new_files.len() + plan.withdrawn.len();
    lines.push(format!("Updated {}. Your answers are unchanged.", counted(count, "file")));
    if !plan.added.is_empty() {
        lines.push(format!("New: {}", plan.added.join(", ")));
    }
    for renamed in &plan.renamed {
        let (from, to) = (&renamed.from, &renamed.to);
        lines.push(format!("{from} is now {to}. Your answer, backups and hints moved with it."));
    }
    for [old, new] in &plan.same_numbers {
        lines.push(format!("{old} stays, and {new} has its number: name them in full."));
    }
    for name in &plan.changed_starters {
        let starter = paths.in_course(&Layout::of(name).starter_folder());
        lines.push(format!("The starter of {name} has changed: see {starter}"));
    }
    for newer in &plan.demos_set_aside {
        lines.push(format!("Your demo stays. The course's own is {}", paths.in_course(newer)));
    }
    lines.join("\n") + "\n"
}
