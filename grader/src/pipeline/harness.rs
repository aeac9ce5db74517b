//! Linking an exercise's tests and the answer into one program.

use std::fmt::Write as _;
use std::path::PathBuf;

use super::attempt::Attempt;
use super::dependencies::{BUNDLE, joined};
use super::rustc::Compiled;
use super::slot::Owner;
use super::toolchain::executable;
use crate::course::{Method, Side};
use crate::error::{Error, Result};
use crate::files;
use crate::sandbox::{LINKS_DYNAMICALLY, Role, Tool};
use crate::verdict::{Status, Verdict};

const API_MISMATCH: &str = "The checks do not compile against this answer. Keep the starter's \
    public names, signatures and bounds, and mind the lesson's rules on `Send` and `Unpin`.";

pub struct Harness {
    pub program: PathBuf,
    /// Every compile case compiles, without any offending lines that it has.
    pub controls_compile: bool,
    /// The sides whose tests would not compile, and why.
    left_out: Vec<(Side, Verdict)>,
    /// Hidden tests are in it, so nothing that the answer does there is public.
    pub secret: bool,
}

impl Harness {
    pub fn left_out(&self, side: Side) -> Option<&Verdict> {
        self.left_out.iter().find(|entry| entry.0 == side).map(|entry| &entry.1)
    }
}

/// Whether the compile cases' controls are type-checked along with the tests.
#[derive(Clone, Copy, PartialEq)]
enum Controls {
    Included,
    LeftOut,
}

impl Attempt<'_> {
    /// Starts the checks' compiler, which loads what it can and then waits for
    /// [`Self::build_harness`]. The answer need not have been built yet.
    pub fn start_harness(&self) -> Result<Tool> {
        self.start_link(self.exercise.sides(), Controls::Included)
    }

    /// Nearly always, everything compiles together in the run that was `started`.
    /// Where it does not, parts are left out until the rest does.
    pub fn build_harness(&self, started: Tool) -> Result<Harness> {
        let mut sides = self.exercise.sides();
        let mut compiled = self.finish_link(started)?;
        let controls_compile = compiled.succeeded;
        let mut left_out = Vec::new();
        // A build that ran into a limit would only run into it again.
        let retry = |sides: &[Side], failed: Compiled| match failed.limit {
            None if !sides.is_empty() => self.link_tests(sides),
            _ => Ok(failed),
        };
        if !controls_compile {
            compiled = retry(sides, compiled)?;
        }
        if !compiled.succeeded {
            self.require_sound_course()?;
        }
        while let Some((&last, rest)) = sides.split_last().filter(|_| !compiled.succeeded) {
            let secret = sides.contains(&Side::Hidden);
            left_out.push((last, compiled.verdict(Status::BuildError, API_MISMATCH, secret)));
            sides = rest;
            compiled = retry(sides, compiled)?;
        }
        let secret = sides.contains(&Side::Hidden);
        Ok(Harness { program: self.program(), controls_compile, left_out, secret })
    }

    /// The answer is to blame for a failed build only if the starter's succeeds.
    pub fn require_sound_course(&self) -> Result<()> {
        let Self { grader, exercise, .. } = *self;
        let starter = Self::new(grader, exercise, &Owner::Course)?;
        exercise.check_sources.write_to(&starter.checks_root())?;
        let output = match starter.compile_answer(&exercise.starter)? {
            Compiled { succeeded: false, diagnostics, .. } => diagnostics.error_text(),
            _ => match starter.link_tests(exercise.sides())? {
                Compiled { succeeded: true, .. } => return Ok(()),
                Compiled { diagnostics, .. } => diagnostics.error_text(),
            },
        };
        let problem = format!(
            "the checks of {} do not build even against its starter, so the course or the \
             toolchain is broken",
            exercise.name
        );
        Err(Error::Toolchain { problem, output })
    }

    fn program(&self) -> PathBuf {
        self.slot.bin().join(executable("checks"))
    }

    fn link_tests(&self, sides: &[Side]) -> Result<Compiled> {
        self.finish_link(self.start_link(sides, Controls::LeftOut)?)
    }

    fn start_link(&self, sides: &[Side], controls: Controls) -> Result<Tool> {
        files::write(&self.checks_root().join("main.rs"), self.main_source(sides, controls)?)?;
        let mut rustc = self.checks_command("main.rs", "checks");
        rustc.args(["--cap-lints=allow", "--json=artifacts", "-o"]).arg(self.program());
        if LINKS_DYNAMICALLY {
            rustc.arg("-Cprefer-dynamic");
        }
        if self.slot.incremental {
            rustc.arg(joined("-Cincremental=", &self.slot.checks().join("incremental")));
        }
        self.start_compiler(rustc, Role::CompileChecks)
    }

    fn finish_link(&self, started: Tool) -> Result<Compiled> {
        let _turn = self.grader.turn(&self.grader.compilers);
        self.await_product(started, &self.program())
    }

    fn main_source(&self, sides: &[Side], controls: Controls) -> Result<String> {
        let mut modules = String::new();
        for &side in sides {
            let (file, module) = (self.exercise.tests_file(side), side.module());
            let _ = writeln!(modules, "#[path = {file:?}] mod {module};");
        }
        let mut tests = String::new();
        for (index, check) in self.checks()?.into_iter().enumerate() {
            match &check.method {
                Method::Test(_) if sides.contains(&check.side) => {
                    let (name, module) = (&check.name, check.side.module());
                    let _ = writeln!(tests, "({name:?}, {module}::{name}),");
                }
                Method::Case(case) if controls == Controls::Included => {
                    let file = self.write_control(case)?;
                    let _ = writeln!(modules, "#[path = {file:?}] mod control_{index};");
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
}
