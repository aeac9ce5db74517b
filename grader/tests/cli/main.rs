//! The grader, tested through its real binary and the real compiler.
//!
//! Most tests use small courses made from `tests/fixture`. None depends on what
//! a learner has written under `exercises/`. Those that take about 10 s or more are
//! marked "slow", and the scripts in `.ci` run them.

mod bad_input;
mod bank;
mod discovery;
mod grade;
mod learner;
mod support;
mod teaching;
mod verify;

// These need the sandbox, or a Unix terminal.
#[cfg(target_os = "linux")]
mod adjustments;
#[cfg(target_os = "linux")]
mod batches;
#[cfg(target_os = "linux")]
mod build_folder;
#[cfg(target_os = "linux")]
mod class;
#[cfg(target_os = "linux")]
mod class_faults;
#[cfg(target_os = "linux")]
mod collect;
#[cfg(target_os = "linux")]
mod copies;
#[cfg(target_os = "linux")]
mod distribute;
#[cfg(target_os = "linux")]
mod formats;
#[cfg(target_os = "linux")]
mod handing_in;
#[cfg(target_os = "linux")]
mod interposer;
#[cfg(target_os = "linux")]
mod launcher;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod machine;
#[cfg(target_os = "linux")]
mod mutants;
#[cfg(target_os = "linux")]
mod other_user;
#[cfg(target_os = "linux")]
mod page;
#[cfg(target_os = "linux")]
mod platforms;
#[cfg(target_os = "linux")]
mod portable;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod races;
#[cfg(target_os = "linux")]
mod released_results;
#[cfg(target_os = "linux")]
mod results;
#[cfg(target_os = "linux")]
mod rosters;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod sweep;
#[cfg(target_os = "linux")]
mod term;
#[cfg(target_os = "linux")]
mod toolchains;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod traces;
#[cfg(target_os = "linux")]
mod update;
#[cfg(target_os = "linux")]
mod watch;
#[cfg(target_os = "linux")]
mod workflows;
