//! Compiling so that the kit's scheduler sees every atomic operation.
//!
//! LLVM's `tsan` pass turns each one into a call, and is there in stable Rust. No
//! source is changed, so whatever compiles without it compiles with it. All code gets
//! the pass, since one crate may use another's copy of a generic function.

use super::toolchain::{Linkage, Toolchain};
use crate::course::Exercise;

/// The kit's package that the hooks call.
pub const SCHEDULER: &str = "probe-scheduler";

const PASS: [&str; 2] = ["-Cpasses=tsan", "-Cllvm-args=-tsan-instrument-func-entry-exit=0"];

/// The flags and the source that bring the hooks in, or none of either.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub are_on: bool,
}

impl Hooks {
    /// The C library's functions can be stood in for only where glibc is linked at run time.
    pub fn of(exercise: &Exercise, toolchain: &Toolchain) -> Self {
        let has_glibc = toolchain.host().is_some_and(|host| host.ends_with("-linux-gnu"));
        let has_scheduler = exercise.local_packages.iter().any(|package| package.name == SCHEDULER);
        Self { are_on: has_glibc && has_scheduler && toolchain.linkage == Linkage::Dynamic }
    }

    pub fn for_dependencies(self) -> Vec<&'static str> {
        self.only_if_on(&[&PASS, &["--cfg=wakelab_hooks"]])
    }

    /// The bundle defines the hooks, so its own atomics stay real. Unoptimised, it
    /// would borrow hooked copies of them from the crates below it.
    pub fn for_the_bundle(self) -> Vec<&'static str> {
        self.only_if_on(&[&["-Cllvm-args=-tsan-instrument-atomics=0", "-Copt-level=2"]])
    }

    pub fn source_of_the_bundle(self) -> &'static str {
        if self.are_on { "probe::define_atomic_hooks!();\n" } else { "" }
    }

    /// The checks need line tables too, since a generic answer is compiled into them.
    pub fn for_the_answer_and_checks(self) -> Vec<&'static str> {
        self.only_if_on(&[&PASS, &["-Cdebuginfo=line-tables-only"]])
    }

    fn only_if_on(self, flags: &[&[&'static str]]) -> Vec<&'static str> {
        if self.are_on { flags.concat() } else { Vec::new() }
    }
}
