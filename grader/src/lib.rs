//! The autograder of wakelab, a course in async Rust.
//!
//! Data flows one way: a `course` and a `submission` go through the `pipeline`,
//! which runs each compiler and check in the `sandbox`. Out come a `verdict` for
//! each check and a scored `report`, or else a `fault`. A `format` puts the report
//! into words. The `commands` tie these together. `docs/architecture.md` follows
//! one save through them.

#![deny(unsafe_code)]
// Whatever only the feature uses is not worth a mark of its own.
#![cfg_attr(not(feature = "teaching"), allow(dead_code, unused_imports))]

mod assignment;
#[cfg(feature = "teaching")]
mod class;
mod cli;
mod commands;
#[cfg(feature = "teaching")]
pub mod copies;
mod course;
mod digest;
#[cfg(feature = "teaching")]
mod distribute;
mod error;
mod fault;
mod files;
mod format;
mod learner;
mod limits;
mod parallel;
mod pipeline;
#[allow(dead_code, reason = "the kit uses the other half")]
mod protocol;
mod race;
mod report;
#[allow(unsafe_code)]
mod sandbox;
#[cfg(feature = "teaching")]
mod scaffold;
mod stand;
mod submission;
mod syntax;
mod tokens;
mod trace;
mod verdict;
#[cfg(feature = "teaching")]
mod verify;
mod watch;
mod workspace;

pub use cli::{Cli, Command};
pub use commands::Globals;
pub use course::{Course, Exercise, Layout, LocalPackage, Part, Place, Route, Side};
pub use error::Error;
pub use files::Sources;
#[cfg(feature = "teaching")]
pub use verify::Bank;
