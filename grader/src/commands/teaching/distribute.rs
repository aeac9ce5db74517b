//! Commands that pack the course for others: `handout`, `gradescope` and `classroom50`.

use std::path::{Path, PathBuf};

use crate::commands::selection::Selection;
use crate::commands::{Conclusion, Context};
use crate::distribute::{self, Packed};
use crate::error::Result;
use crate::format::text::one_line;

#[derive(clap::Args)]
pub struct HandoutArgs {
    /// A new or empty folder
    dir: PathBuf,
    #[command(flatten)]
    selection: Selection,
}

impl HandoutArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let (assignment, exercises) = self.selection.of(&course)?;
        let packed =
            distribute::handout(&course, &exercises, assignment.as_ref(), &context.cancel)?;
        packed.tree.write_folder(&self.dir)?;
        conclude(context, &packed, "the handout", &self.dir)
    }
}

#[derive(clap::Args)]
pub struct GradescopeArgs {
    zip: PathBuf,
    #[command(flatten)]
    selection: Selection,
}

impl GradescopeArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let (_, exercises) = self.selection.of(&course)?;
        let packed = distribute::gradescope(&course, &exercises, &context.cancel)?;
        packed.tree.write_zip(&self.zip)?;
        conclude(context, &packed, "the autograder", &self.zip)
    }
}

#[derive(clap::Args)]
pub struct Classroom50Args {
    /// A new or empty folder: CLASSROOM/autograders/ASSIGNMENT
    dir: PathBuf,
    #[command(flatten)]
    selection: Selection,
}

impl Classroom50Args {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let course = context.course()?;
        let (_, exercises) = self.selection.of(&course)?;
        let packed = distribute::classroom50(&course, &exercises, &context.cancel)?;
        packed.tree.write_folder(&self.dir)?;
        conclude(context, &packed, "the bundle", &self.dir)
    }
}

fn conclude(context: &Context, packed: &Packed, what: &str, path: &Path) -> Result<Conclusion> {
    if !packed.left_out.is_empty() {
        context.print("Left out, since no manifest, source or lesson names them:\n")?;
    }
    for path in &packed.left_out {
        context.print(&format!("  {}\n", one_line(path)))?;
    }
    context.wrote(what, path)
}
