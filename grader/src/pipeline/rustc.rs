//! Driving the compiler directly, which is most of why a verdict is fast.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::attempt::Attempt;
use super::dependencies::joined;
use super::diagnostics::{Diagnostics, ends_with_link_notice};
use crate::error::Result;
use crate::sandbox::{BUILD_CPU, BUILD_FILE, BUILD_MEMORY, Limit, OUTPUT, Policy, Role, Tool};
use crate::verdict::{Evidence, Status, Verdict};

pub struct Compiled {
    pub succeeded: bool,
    pub limit: Option<Limit>,
    pub diagnostics: Diagnostics,
}

impl Compiled {
    /// The verdict on a build that failed. `message` says what that means.
    pub fn verdict(&self, status: Status, message: &str, secret: bool) -> Verdict {
        let Some(limit) = self.limit else {
            let compiler_output = self.diagnostics.error_text();
            let location = self.diagnostics.errors().next().and_then(|error| error.location());
            let evidence = Evidence { secret, compiler_output, location, ..Evidence::default() };
            return Verdict::new(status, message).with(evidence);
        };
        let limit_text = match limit {
            Limit::Memory => format!("memory limit of {} MiB", BUILD_MEMORY >> 20),
            Limit::Disk => format!("disk limit of {} MiB", BUILD_FILE >> 20),
            Limit::Output => format!("output limit of {} MiB", OUTPUT >> 20),
            _ => format!("time limit of {} s", BUILD_CPU.as_secs()),
        };
        let advice = "Look for a constant, a macro or a type that never ends.";
        Verdict::new(limit.status(), format!("The build hit its {limit_text}. {advice}"))
    }
}

impl Attempt<'_> {
    /// The compiler, set to work on checks of the answer that has been built.
    pub fn checks_command(&self, source: &str, crate_name: &str) -> Command {
        let mut rustc = Command::new(self.grader.toolchain.program("rustc"));
        // The rest of the environment is how the linker is found.
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("RUST") {
                rustc.env_remove(name);
            }
        }
        configure(&mut rustc, &self.checks_root());
        rustc.args([source, "--crate-name", crate_name]);
        rustc.args(self.crates_for_checks());
        rustc
    }

    /// The arguments that bring in the answer and every dependency.
    pub fn crates_for_checks(&self) -> Vec<OsString> {
        let answer = format!("--extern={}=", self.exercise.crate_name);
        [vec![joined(&answer, &self.answer_library())], self.libraries.all()].concat()
    }

    /// Holds the checks' sources, laid out as in the course.
    pub fn checks_root(&self) -> PathBuf {
        self.slot.checks().join("fresh")
    }

    pub fn compile(&self, command: Command, role: Role) -> Result<Compiled> {
        let _turn = self.grader.turn(&self.grader.compilers);
        self.await_exit(self.start_compiler(command, role)?)
    }

    pub fn start_compiler(&self, command: Command, role: Role) -> Result<Tool> {
        let [programs, libraries] = self.grader.toolchain.folders();
        let (answer, checks, bin) = (self.slot.answer(), self.slot.checks(), self.slot.bin());
        let write: &[&Path] =
            if role == Role::CompileAnswer { &[&answer] } else { &[&checks, &bin] };
        let read: &[&Path] = &[&programs, &libraries, &self.libraries.folder, &answer];
        let confinement = self.grader.options.confinement;
        Tool::start(command, Policy { role, confinement, read, write })
    }

    /// Waits only until `product` is written, as the compiler takes a while to exit.
    pub fn await_product(&self, mut compiler: Tool, product: &Path) -> Result<Compiled> {
        // An answer can make the compiler print the notice, but not write the file.
        let is_written = |output: &[u8]| ends_with_link_notice(output) && product.exists();
        let Some(output) = compiler.run_until(is_written, &self.grader.options.cancel)? else {
            return self.await_exit(compiler);
        };
        self.exiting.lock().unwrap().push(compiler);
        Ok(Compiled { succeeded: true, limit: None, diagnostics: Diagnostics::parse(&output) })
    }

    fn await_exit(&self, compiler: Tool) -> Result<Compiled> {
        let finished = compiler.finish(&self.grader.options.cancel)?;
        let diagnostics = Diagnostics::parse(&finished.output);
        Ok(Compiled { succeeded: finished.succeeded, limit: finished.limit, diagnostics })
    }
}

/// What every run of the compiler has in common. It works in `root`.
pub fn configure(compiler: &mut Command, root: &Path) {
    compiler.current_dir(root).envs(["TMPDIR", "TMP"].map(|name| (name, root)));
    // A nightly compiler then refuses `#![feature]`, as a stable one does.
    compiler.env("RUSTC_BOOTSTRAP", "-1");
    // Each arena of glibc's allocator would count against the memory limit.
    compiler.env("MALLOC_ARENA_MAX", "2");
    // Huge pages for rustc's own allocator save about a tenth of a short build.
    compiler.env("MALLOC_CONF", "thp:always,metadata_thp:always");
    compiler.args(["--edition=2024", "--error-format=json", "-Cembed-bitcode=no"]);
}
