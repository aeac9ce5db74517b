//! Building the answer into a library, where it can read nothing secret.

use std::path::PathBuf;
use std::process::Command;

use super::Turn;
use super::attempt::Attempt;
use super::dependencies::joined;
use super::diagnostics::text_of;
use super::rustc::{Compiled, configure};
use crate::error::Result;
use crate::files::Sources;
use crate::sandbox::{self, Role, Tool};
use crate::verdict::{Evidence, Status, Verdict};

pub struct Compiling<'a> {
    compiler: Tool,
    _turn: Turn<'a>,
}

impl<'a> Attempt<'a> {
    pub fn compile_answer(&self, answer: &Sources) -> Result<Compiled> {
        self.finish_answer(self.start_answer(answer)?)
    }

    pub fn start_answer(&self, answer: &Sources) -> Result<Compiling<'a>> {
        let mut rustc = self.answer_command("rustc", answer)?;
        rustc.args(["--emit=link", "--json=artifacts"]);
        if self.slot.incremental {
            rustc.arg(joined("-Cincremental=", &self.slot.answer().join("incremental")));
        }
        if !self.exercise.settings.allows_unsafe {
            // Unlike a forbidden lint, a forced warning survives the cap on lints.
            rustc.arg("--force-warn=unsafe_code");
        }
        let turn = self.grader.turn(&self.grader.compilers);
        Ok(Compiling { compiler: self.start_compiler(rustc, Role::CompileAnswer)?, _turn: turn })
    }

    pub fn finish_answer(&self, started: Compiling<'_>) -> Result<Compiled> {
        self.await_product(started.compiler, &self.answer_library())
    }

    /// Gives the answer's warnings, or the verdict that ends its attempt.
    pub fn accept(&self, compiled: &Compiled) -> Result<Result<String, Verdict>> {
        let (settings, diagnostics) = (&self.exercise.settings, &compiled.diagnostics);

        // An error that points at no line may be the machine's, such as a full disk.
        if !compiled.succeeded && diagnostics.errors().all(|error| error.location().is_none()) {
            self.require_sound_course()?;
            let message = "The compiler gave up on the answer.";
            return Ok(Err(compiled.verdict(Status::Crashed, message, false)));
        }
        if !compiled.succeeded {
            let headline = diagnostics.errors().next().map(|error| error.headline());
            let mut message =
                format!("The answer does not compile: {}", headline.unwrap_or_default());
            let phrases = ["unlinked crate", "can't find crate", "no external crate"];
            if diagnostics.errors().any(|error| phrases.iter().any(|p| error.text().contains(p))) {
                let allowed = ["std"].into_iter().chain(settings.crates.iter().map(String::as_str));
                let allowed = allowed.collect::<Vec<_>>().join("`, `");
                message += &format!("\nThis exercise allows only these crates: `{allowed}`.");
            }
            return Ok(Err(compiled.verdict(Status::BuildError, &message, false)));
        }

        let uses_of_unsafe = || diagnostics.warnings().filter(|w| w.code() == Some("unsafe_code"));
        if diagnostics.has_lint("unsafe_code") && !settings.allows_unsafe {
            let message = "`unsafe` is not allowed in this exercise, and it can be solved without.";
            return Ok(Err(Verdict::new(Status::BuildError, message).with(Evidence {
                compiler_output: text_of(uses_of_unsafe()),
                location: uses_of_unsafe().find_map(|warning| warning.location()),
                ..Evidence::default()
            })));
        }
        Ok(Ok(text_of(diagnostics.warnings())))
    }

    pub fn answer_library(&self) -> PathBuf {
        self.slot.answer().join(format!("fresh/lib{}.rlib", self.exercise.crate_name))
    }

    /// `program`, which takes rustc's arguments, set to work on `answer`.
    pub fn answer_command(&self, program: &str, answer: &Sources) -> Result<Command> {
        let root = self.slot.answer().join("fresh");
        let folder = self.exercise.answer_folder();
        answer.write_to(&root.join(&folder))?;
        sandbox::lend(&self.slot.answer(), self.grader.options.confinement)?;

        let mut command = Command::new(self.grader.toolchain.program(program));
        // `env!` reads the compiler's environment.
        command.env_clear();
        configure(&mut command, &root);
        command.arg(format!("{folder}/lib.rs")).arg("--crate-type=rlib");
        command.arg("--crate-name").arg(&self.exercise.crate_name);
        // Warnings never cost marks, even under `#![deny(warnings)]`.
        command.arg("--cap-lints=warn");
        // Messages about the checks then name the answer's files as the course does.
        let mut remap = joined("--remap-path-prefix=", &root);
        remap.push("=");
        command.arg(remap);
        command.args(self.libraries.only(&self.exercise.settings.crates));
        Ok(command)
    }
}
