//! Linking an exercise's tests and the answer into one program.

use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

use super::cargo::BUNDLE;
use super::dependencies::joined;
use super::site::{Compiled, Site};
use super::toolchain::{Linkage, executable};
use super::{cases, notes};
use crate::course::{Method, Side};
use crate::error::Result;
use crate::files;
use crate::sandbox::{Role, Tool};
use crate::verdict::{CompilerErrors, Verdict};

pub struct Harness {
    pub program: Program,
    /// Every compile case compiles, without any offending lines that it has.
    pub controls_compile: bool,
    /// The sides whose tests would not compile, and why.
    left_out: Vec<(Side, Verdict)>,
}

/// All that it takes to run a test.
pub struct Program {
    pub path: PathBuf,
    /// The folders of the shared libraries that it loads.
    pub libraries: [PathBuf; 2],
    /// Where each run gets a scratch folder.
    pub workroom: PathBuf,
    /// How its line tables name the folder of the answer.
    pub answer_folder: String,
    /// Whether the answer has the word with which an atomic is read.
    pub answer_has_loads: bool,
    /// Whether it can tell which line of the answer it is at.
    pub has_lines: bool,
    /// Hidden tests are in it, so nothing that the answer does there is public.
    pub secret: bool,
}

/// Whether the compile cases' controls are type-checked along with the tests.
#[derive(Clone, Copy, PartialEq)]
enum Controls {
    Included,
    LeftOut,
}

impl Harness {
    pub fn left_out(&self, side: Side) -> Option<&Verdict> {
        self.left_out.iter().find(|entry| entry.0 == side).map(|entry| &entry.1)
    }
}

/// Starts the checks' compiler, which loads what it can and then waits inside a
/// macro for [`finish`]. The answer need not have been built yet.
pub fn start(site: &Site<'_>) -> Result<Tool> {
    let (exercise, root) = (site.request.exercise, site.slot.checks_sources());
    exercise.check_sources.write_to(&root)?;
    // For the compiler to quote from.
    site.request.answer.write_to(&root.join(exercise.answer_folder()))?;
    start_link(site, exercise.sides(), Controls::Included)
}

/// Nearly always, everything compiles together in the run that was `started`.
/// Where it does not, the controls are left out, and then each side from the last.
pub fn finish(site: &Site<'_>, started: Tool) -> Result<Harness> {
    let mut sides = site.request.exercise.sides();
    let mut compiled = finish_program(site, started)?;
    let controls_compile = matches!(compiled, Compiled::Built(_));
    // A build that ran into a limit would only run into it again.
    let try_again = |failed: Compiled, sides: &[Side]| match failed {
        Compiled::Failed(_) if !sides.is_empty() => {
            finish_program(site, start_link(site, sides, Controls::LeftOut)?)
        }
        unchanged => Ok(unchanged),
    };
    compiled = try_again(compiled, sides)?;

    let mut left_out = Vec::new();
    while let [rest @ .., last] = sides {
        let secret = sides.contains(&Side::Hidden);
        let verdict = match &compiled {
            Compiled::Built(_) => break,
            Compiled::OverLimit(limit) => Verdict::BuildOverLimit(*limit),
            Compiled::Failed(diagnostics) => {
                let errors = notes::of_a_misfit(diagnostics, site.request.exercise)?;
                Verdict::TestsDoNotFit(CompilerErrors { secret, ..errors })
            }
        };
        left_out.push((*last, verdict));
        sides = rest;
        compiled = try_again(compiled, sides)?;
    }

    let program = Program { secret: sides.contains(&Side::Hidden), ..Program::at(site) };
    Ok(Harness { program, controls_compile, left_out })
}

impl Program {
    /// The one that has been linked at `site`, with nothing secret in it.
    pub fn at(site: &Site<'_>) -> Self {
        Self {
            path: program_path(site),
            libraries: [site.libraries.folder().to_owned(), site.toolchain.libraries.clone()],
            workroom: site.slot.run(),
            answer_folder: site.request.exercise.answer_folder(),
            answer_has_loads: site.request.answer.0.values().any(|text| has_word(text, "load")),
            has_lines: site.libraries.hooks.has_lines(),
            secret: false,
        }
    }

    pub fn lend_libraries_to(&self, command: &mut Command) -> Result<()> {
        command.env("LD_LIBRARY_PATH", env::join_paths(&self.libraries).map_err(io::Error::other)?);
        Ok(())
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|found| found == word)
}

fn program_path(site: &Site<'_>) -> PathBuf {
    site.slot.bin().join(executable("checks"))
}

fn start_link(site: &Site<'_>, sides: &[Side], controls: Controls) -> Result<Tool> {
    files::write(&site.slot.checks_sources().join("main.rs"), main_source(site, sides, controls)?)?;
    start_program(site, "main.rs", "checks")
}

/// `source` is among the checks' sources.
pub fn start_program(site: &Site<'_>, source: &str, crate_name: &str) -> Result<Tool> {
    let mut rustc = site.checks_command(source, crate_name);
    rustc.args(["--cap-lints=allow", "-o"]).arg(program_path(site));
    if site.toolchain.linkage == Linkage::Dynamic {
        rustc.arg("-Cprefer-dynamic");
    }
    if site.slot.incremental {
        rustc.arg(joined("-Cincremental=", &site.slot.checks().join("incremental")));
    }
    site.start_for_product(rustc, Role::CompileChecks)
}

pub fn finish_program(site: &Site<'_>, started: Tool) -> Result<Compiled> {
    let _turn = site.machine.turn_to_compile();
    site.await_product(started, &program_path(site))
}

fn main_source(site: &Site<'_>, sides: &[Side], controls: Controls) -> Result<String> {
    let mut modules = String::new();
    for &side in sides {
        let (file, module) = (site.request.exercise.tests_file(side), side.module());
        modules += &format!("#[path = {file:?}] mod {module};\n");
    }
    let mut tests = String::new();
    for (index, check) in site.request.checks()?.into_iter().enumerate() {
        match &check.method {
            Method::Test(_) if sides.contains(&check.side) => {
                let (name, module) = (&check.name, check.side.module());
                tests += &format!("({name:?}, {module}::{name}),\n");
            }
            Method::Case(case) if controls == Controls::Included => {
                let file = cases::write_control(site, case)?;
                modules += &format!("#[path = {file:?}] mod control_{index};\n");
            }
            _ => {}
        }
    }
    Ok(format!(
        "extern crate {BUNDLE};\n\
         ::probe::once_input_ends! {{\n{modules}}}\n\
         fn main() {{ ::probe::serve(&[\n{tests}]) }}\n"
    ))
}
