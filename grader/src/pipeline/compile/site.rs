//! Driving the compiler directly, which is most of why a verdict is fast.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use super::dependencies::{Libraries, joined};
use super::diagnostics::{Diagnostic, Diagnostics, ends_with_link_notice};
use super::slot::Slot;
use super::toolchain::Toolchain;
use crate::error::Result;
use crate::fault::Fault;
use crate::limits::{Limit, Resource};
use crate::pipeline::machine::Machine;
use crate::pipeline::request::Request;
use crate::pipeline::trial::{self, fatal_allocation_in};
use crate::sandbox::{Exit, Finished, Policy, Role, Tool};

/// Where one request is compiled, and with what.
pub struct Site<'a> {
    pub machine: &'a Machine,
    pub toolchain: &'a Toolchain,
    pub request: Request<'a>,
    pub libraries: Libraries,
    pub slot: Slot,
    in_doubt: AtomicBool,
}

/// How one run of the compiler went.
pub enum Compiled {
    Built(Diagnostics),
    Failed(Diagnostics),
    OverLimit(Limit),
}

impl<'a> Site<'a> {
    pub fn new(
        machine: &'a Machine,
        toolchain: &'a Toolchain,
        request: Request<'a>,
        libraries: Libraries,
        slot: Slot,
    ) -> Self {
        Self { machine, toolchain, request, libraries, slot, in_doubt: AtomicBool::new(false) }
    }

    /// Whether any run so far failed in a way that the machine can cause too.
    pub fn is_in_doubt(&self) -> Result<bool> {
        let in_doubt = self.in_doubt.load(Ordering::Relaxed);
        if in_doubt {
            self.slot.distrust();
            self.libraries.require_intact()?;
            self.slot.require_intact()?;
        }
        Ok(in_doubt)
    }

    /// `program`, which takes rustc's arguments, set to work in `root`.
    pub fn command(&self, program: &str, root: &Path, role: Role) -> Command {
        let mut compiler = Command::new(self.toolchain.program(program));
        if role == Role::CompileAnswer {
            // `env!` reads the compiler's environment.
            compiler.env_clear();
        } else {
            // The rest of the environment is how the linker is found.
            for (name, _) in env::vars_os() {
                if name.to_string_lossy().starts_with("RUST") {
                    compiler.env_remove(name);
                }
            }
        }
        compiler.current_dir(root).envs(["TMPDIR", "TMP"].map(|name| (name, root)));
        // A nightly compiler then refuses `#![feature]`, as a stable one does.
        compiler.env("RUSTC_BOOTSTRAP", "-1");
        // Each arena of glibc's allocator would count against the memory limit.
        compiler.env("MALLOC_ARENA_MAX", "2");
        // Huge pages for rustc's own allocator save about a tenth of a short build.
        compiler.env("MALLOC_CONF", "thp:always,metadata_thp:always");
        compiler.args(["--edition=2024", "--error-format=json", "-Cembed-bitcode=no"]);
        compiler
    }

    /// The compiler, set to work on checks of the answer that has been built.
    pub fn checks_command(&self, source: &str, crate_name: &str) -> Command {
        let mut rustc = self.command("rustc", &self.slot.checks_sources(), Role::CompileChecks);
        rustc.args([source, "--crate-name", crate_name]).args(self.crates_for_checks());
        rustc
    }

    /// The arguments that bring in the answer and every dependency.
    pub fn crates_for_checks(&self) -> Vec<OsString> {
        let answer = format!("--extern={}=", self.request.exercise.crate_name);
        [vec![joined(&answer, &self.answer_library())], self.libraries.all()].concat()
    }

    pub fn answer_library(&self) -> PathBuf {
        self.slot.answer_sources().join(format!("lib{}.rlib", self.request.exercise.crate_name))
    }

    pub fn compile(&self, command: Command, role: Role) -> Result<Compiled> {
        let _turn = self.machine.turn_to_compile();
        self.await_exit(self.start(command, role)?)
    }

    fn start(&self, command: Command, role: Role) -> Result<Tool> {
        let [programs, libraries] = self.toolchain.folders();
        let (answer, checks, bin) = (self.slot.answer(), self.slot.checks(), self.slot.bin());
        let mut read: Vec<&Path> = vec![&programs, &libraries, self.libraries.folder(), &answer];
        let write: &[&Path] = if role == Role::CompileAnswer {
            &[&answer]
        } else {
            read.extend(self.libraries.link_paths());
            &[&checks, &bin]
        };
        let confinement = self.machine.confinement;
        Tool::start(command, Policy { role, confinement, read: &read, write })
    }

    /// Starts a compiler that makes code to be run, and is to say when that is written.
    pub fn start_for_product(&self, mut command: Command, role: Role) -> Result<Tool> {
        command.arg("--json=artifacts");
        command.args(self.libraries.hooks.for_the_answer_and_checks());
        self.start(command, role)
    }

    /// Waits only until `product` is written, as the compiler takes a while to exit.
    pub fn await_product(&self, mut compiler: Tool, product: &Path) -> Result<Compiled> {
        // An answer can make the compiler print the notice, but not write the file.
        let is_written = |output: &[u8]| ends_with_link_notice(output) && product.exists();
        let Some(output) = compiler.run_until(is_written, &self.machine.cancel)? else {
            return self.await_exit(compiler);
        };
        self.slot.outlast(compiler);
        Ok(Compiled::Built(Diagnostics::parse(&output)))
    }

    fn await_exit(&self, compiler: Tool) -> Result<Compiled> {
        let Finished { exit, output } = compiler.finish(&self.machine.cancel)?;
        let diagnostics = Diagnostics::parse(&output);
        if diagnostics.errors().any(Diagnostic::is_for_want_of_memory) {
            trial::for_a_compiler(&self.machine.ceilings, None)?;
        }
        match exit {
            Exit::SUCCESS => return Ok(Compiled::Built(diagnostics)),
            Exit::Over(limit) => return Ok(Compiled::OverLimit(limit)),
            Exit::Code(1) if diagnostics.blame_the_code() => {
                return Ok(Compiled::Failed(diagnostics));
            }
            _ => self.in_doubt.store(true, Ordering::Relaxed),
        }
        let unplaced = diagnostics.unplaced_text();
        match Resource::lacking_in(&unplaced) {
            Some(Resource::Memory) if matches!(exit, Exit::Crashed(_)) => {
                trial::for_a_compiler(&self.machine.ceilings, fatal_allocation_in(&unplaced))?;
                Ok(Compiled::OverLimit(Limit::Memory))
            }
            // No answer has a say in the linking, or in what the system refuses the compiler.
            None if !diagnostics.blame_the_linker() && !unplaced.contains("(os error ") => {
                Ok(Compiled::Failed(diagnostics))
            }
            _ => {
                self.slot.distrust();
                Err(Fault::tool("the compiler or the linker could not do its work", unplaced)
                    .into())
            }
        }
    }
}
