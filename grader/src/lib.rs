//! The autograder of wakelab, a course in async Rust.
//!
//! Data flows one way: a `course` and a `submission` go through the `pipeline`,
//! which starts every process through the `sandbox`. Out come a `verdict` for
//! each check and a scored `report`, or else a `fault`. A `format` puts the report
//! into words. The `commands` tie these together. `docs/architecture.md` follows
//! one save through them.

#![deny(unsafe_code)]

mod assignment;
mod class;
mod cli;
mod commands;
pub mod copies;
mod course;
mod digest;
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
mod scaffold;
mod stand;
mod submission;
mod tokens;
mod trace;
mod verdict;
mod verify;
mod watch;
mod workspace;

pub use cli::{Cli, Command};
pub use commands::Globals;
pub use course::{Course, Exercise, Layout, LocalPackage, Part, Place, Route, Side};
pub use error::Error;
pub use files::Sources;
pub use verify::Bank;
