//! For an exercise whose answer is tests.
//!
//! `cargo test` finds tests by compiling them in a way of its own, and the grader builds
//! an answer as an ordinary library. [`graded`] bridges the two: it leaves a module's tests
//! as they are for `cargo test`, and otherwise lists them. `probe_tokio::suite` runs that list.
//!
//! An answer can use this crate, so it has nothing that acts on a check.

#![deny(unsafe_code, missing_docs)]

use std::pin::Pin;
use std::process::{ExitCode, Termination};

pub use probe_macros::graded;

/// One `#[test]` or `#[tokio::test]`.
#[derive(Clone, Copy)]
pub struct Test {
    /// The name of its function.
    pub name: &'static str,
    /// What it runs.
    pub body: Body,
    /// For `#[should_panic]`, what the message must contain.
    pub should_panic: Option<&'static str>,
}

/// Gives whether the test's function returned success.
#[derive(Clone, Copy)]
pub enum Body {
    /// A `#[test]`.
    Plain(fn() -> bool),
    /// A `#[tokio::test]`.
    OnTokio(Runtime, fn() -> Pin<Box<dyn Future<Output = bool>>>),
}

/// The arguments of a `#[tokio::test]`, each set by the method of its name.
#[derive(Clone, Copy, Default)]
pub struct Runtime {
    /// Nothing for the flavor `current_thread`.
    pub workers: Option<usize>,
    /// Whether its clock starts paused.
    pub is_paused: bool,
}

#[allow(missing_docs, reason = "they are tokio's")]
impl Runtime {
    pub fn flavor(self, flavor: &str) -> Self {
        // Tokio would count the cores, which differ from one machine to the next.
        Self { workers: self.workers.or(Some(2)).filter(|_| flavor == "multi_thread"), ..self }
    }

    pub fn worker_threads(self, workers: usize) -> Self {
        Self { workers: Some(workers), ..self }
    }

    pub fn start_paused(self, is_paused: bool) -> Self {
        Self { is_paused, ..self }
    }
}

/// Whether `cargo test` would take `returned` for a pass.
pub fn is_success(returned: impl Termination) -> bool {
    returned.report() == ExitCode::SUCCESS
}
