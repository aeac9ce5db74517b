//! Commands that pack the course for others: `handout`, `gradescope`,
//! `classroom50` and `prepare`.

use std::path::{Path, PathBuf};

use super::{Conclusion, Context};
use crate::course::{Course, Exercise};
use crate::distribute::{self, Packed};
use crate::error::Result;
use crate::format::text::one_line;
use crate::parallel::Cancel;
use crate::sandbox::Confinement;

#[derive(clap::Args)]
pub struct Selection {
    /// Only these, such as `sleep`, `1-3` or `4,6`; it may be repeated [default: all]
    #[arg(long = "exercise", value_name = "EXERCISE")]
    exercises: Vec<String>,
}

impl Selection {
    pub(super) fn of(&self, course: &Course) -> Result<Vec<Exercise>> {
        course.select(&self.exercises)
    }

    fn pack(
        &self,
        context: &Context,
        pack: fn(&Course, &[Exercise], &Cancel) -> Result<Packed>,
    ) -> Result<Packed> {
        let course = context.course()?;
        pack(&course, &self.of(&course)?, &context.cancel)
    }
}

#[derive(clap::Args)]
pub struct HandoutArgs {
    /// A new or empty folder
    dir: PathBuf,
    #[command(flatten)]
    selection: Selection,
}

impl HandoutArgs {
    pub fn run(self, context: &Context) -> Result<Conclusion> {
        let packed = self.selection.pack(context, distribute::handout)?;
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
        let packed = self.selection.pack(context, distribute::gradescope)?;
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
        let packed = self.selection.pack(context, distribute::classroom50)?;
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

pub fn prepare(context: &Context) -> Result<Conclusion> {
    let course = context.course()?;
    let grader = context.grader(&course, Confinement::None)?;
    course.select(&[])?.iter().try_for_each(|exercise| grader.prepare(exercise))?;
    Ok(Conclusion::Success)
}
