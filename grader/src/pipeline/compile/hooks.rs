//! Compiling so that the kit's scheduler sees every atomic operation.
//!
//! LLVM's `tsan` pass turns each one into a call, and is there in stable Rust. No
//! source is changed, so whatever compiles without it compiles with it. All code gets
//! the pass, since one crate may use another's copy of a generic function.

use super::toolchain::{Linkage, Toolchain};
use crate::course::Exercise;
use crate::sandbox;

/// The kit's package that the hooks call.
pub const SCHEDULER: &str = "probe-scheduler";

const PASS: [&str; 2] = ["-Cpasses=tsan", "-Cllvm-args=-tsan-instrument-func-entry-exit=0"];

/// Which hooks a build has, and so the flags and the source that bring them in.
#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]
pub enum Hooks {
    None,
    /// With these alone, threads run freely and their steps are counted.
    OnAtomics,
    /// Also on the C library, which the scheduler needs.
    All,
}

impl Hooks {
    /// The C library's functions can be stood in for only where glibc is linked at run time.
    pub fn of(exercise: &Exercise, toolchain: &Toolchain) -> Self {
        let has_glibc = toolchain.host().is_some_and(|host| host.ends_with("-linux-gnu"));
        let has_scheduler = exercise.local_packages.iter().any(|package| package.name == SCHEDULER);
        match toolchain.linkage {
            Linkage::Dynamic if has_scheduler && has_glibc => Self::All,
            Linkage::Static if has_scheduler && sandbox::is_portable() => Self::OnAtomics,
            _ => Self::None,
        }
    }

    pub fn has_lines(self) -> bool {
        self == Self::All
    }

    pub fn for_dependencies(self) -> Vec<&'static str> {
        [self.from(Self::OnAtomics, &PASS), self.from(Self::All, &["--cfg=wakelab_hooks"])].concat()
    }

    /// The bundle defines the hooks, so its own atomics stay real. Unoptimised, it
    /// would borrow hooked copies of them from the crates below it.
    pub fn for_the_bundle(self) -> Vec<&'static str> {
        self.from(Self::OnAtomics, &["-Cllvm-args=-tsan-instrument-atomics=0", "-Copt-level=2"])
    }

    pub fn source_of_the_bundle(self) -> &'static str {
        if self >= Self::OnAtomics { "probe::define_atomic_hooks!();\n" } else { "" }
    }

    /// The checks need line tables too, since a generic answer is compiled into them.
    pub fn for_the_answer_and_checks(self) -> Vec<&'static str> {
        let lines = self.from(Self::All, &["-Cdebuginfo=line-tables-only"]);
        [self.from(Self::OnAtomics, &PASS), lines].concat()
    }

    fn from(self, least: Self, flags: &[&'static str]) -> Vec<&'static str> {
        if self >= least { flags.to_vec() } else { Vec::new() }
    }
}
