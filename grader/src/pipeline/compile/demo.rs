//! Linking an exercise's demo and the answer into a program.

use super::cargo::BUNDLE;
use super::harness::{self, Program};
use super::site::{Compiled, Site};
use super::{answer, notes};
use crate::course::Side;
use crate::error::Result;
use crate::files;
use crate::verdict::Stop;

/// The one check of a demo that is built to be traced.
pub const AS_A_CHECK: &str = "main";
/// The kit's package that follows tokio's tasks.
const FOLLOWER: &str = "probe-tokio";

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// An ordinary program.
    Plain,
    /// A program that talks to the grader, as the checks do.
    Traced,
}

pub fn build(site: &Site<'_>, demo: &str, manner: Manner) -> Result<Result<Program, Stop>> {
    if let Err(reason) = answer::build(site)? {
        return Ok(Err(reason));
    }
    let (exercise, root) = (site.request.exercise, site.slot.checks_sources());
    let file = exercise.layout().demo();
    site.request.answer.write_to(&root.join(exercise.answer_folder()))?;
    // Whatever is added comes last, so that every line keeps its number.
    let crate_root = match manner {
        Manner::Plain => {
            files::write(&root.join(&file), format!("{demo}\nextern crate {BUNDLE};\n"))?;
            &file
        }
        Manner::Traced => {
            let entry = "pub fn as_a_check() { ::probe::run_demo(main) }";
            files::write(&root.join(&file), format!("{demo}\n{entry}\n"))?;
            files::write(&root.join("main.rs"), traced_main(site, &file))?;
            "main.rs"
        }
    };
    let compiler = harness::start_program(site, crate_root, "demo")?;
    Ok(match harness::finish_program(site, compiler)? {
        Compiled::Built(_) => Ok(Program {
            answer_folder: exercise.layout().folder(Side::Visible),
            ..Program::at(site)
        }),
        Compiled::Failed(diagnostics) => {
            Err(Stop::DemoDoesNotCompile(notes::with_a_note(&diagnostics, exercise)?))
        }
        Compiled::OverLimit(limit) => Err(Stop::BuildOverLimit(limit)),
    })
}

fn traced_main(site: &Site<'_>, file: &str) -> String {
    let has_tokio = site.request.exercise.dependencies.contains_key(FOLLOWER);
    let follow = if has_tokio { "::probe_tokio::follow_tasks();" } else { "" };
    format!(
        "extern crate {BUNDLE};\n\
         #[path = {file:?}] mod demo;\n\
         fn main() {{ ::probe::serve(&[({AS_A_CHECK:?}, || {{ {follow} demo::as_a_check() }})]) }}\n"
    )
}
