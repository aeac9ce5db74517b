//! Starting, confining, watching and ending the processes that touch an answer.
//!
//! This is the only part of the grader with `unsafe`, or with code for one
//! operating system. `docs/security.md` says what it prevents.

pub mod job_control;
#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod os;
#[cfg(not(target_os = "linux"))]
#[path = "portable.rs"]
mod os;
mod tool;

use std::fmt;
use std::path::Path;
use std::time::Duration;

pub use self::os::{
    CAN_OBSERVE, LINKS_DYNAMICALLY, Process, confinement_available, keep_private, lend, user_named,
};
pub use self::tool::{Tool, output_of};
use crate::verdict::Status;

const MIB: u64 = 1 << 20;

/// What a check may use. Its time limit is its own.
pub const CHECK_MEMORY: u64 = 512 * MIB;
pub const CHECK_THREADS: usize = 256;
pub const CHECK_DISK: u64 = 64 * MIB;
pub const CHECK_FILES: usize = 1000;
/// What one run of the compiler may use.
pub const BUILD_CPU: Duration = Duration::from_secs(20);
pub const BUILD_MEMORY: u64 = 2048 * MIB;
pub const BUILD_FILE: u64 = 256 * MIB;
/// What either may print.
pub const OUTPUT: usize = 16 * MIB as usize;

/// How far a process is kept from the rest of the machine. Limits always apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Confinement {
    /// For one's own code.
    None,
    /// Landlock and seccomp.
    Full,
    /// Another user's rights, and seccomp, where there is no Landlock.
    OtherUser(User),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct User {
    pub uid: u32,
    pub gid: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Cargo, and the like, on the course's own code. It has no limits.
    Trusted,
    /// The compiler on an answer.
    CompileAnswer,
    /// The compiler and linker on checks, which use the answer.
    CompileChecks,
    RunCheck,
}

#[derive(Clone, Copy)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux can confine"))]
pub struct Policy<'a> {
    pub role: Role,
    pub confinement: Confinement,
    /// Beside the system's libraries.
    pub read: &'a [&'a Path],
    pub write: &'a [&'a Path],
}

impl Policy<'_> {
    pub const TRUSTED: Self =
        Self { role: Role::Trusted, confinement: Confinement::None, read: &[], write: &[] };
}

/// What came of waiting for a process's output.
#[derive(PartialEq)]
pub enum Received {
    Output,
    Nothing,
    Closed,
}

/// How a process ended.
pub enum Exit {
    Code(i32),
    /// Killed by the kernel for passing a limit.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has such limits"))]
    Over(Limit),
    Signal(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Cpu,
    Asleep,
    /// The one limit that a busy machine can cause.
    Wall,
    Memory,
    Threads,
    Disk,
    Output,
}

/// A look at a running process.
pub struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    pub threads: usize,
    /// Present if no thread wants a core.
    pub asleep: Option<Asleep>,
}

/// Two equal values, one after the other, prove that no thread ran in between.
#[derive(Clone, PartialEq)]
pub struct Asleep {
    /// Each thread's id, and how often it has left a core.
    pub switches: Vec<(u32, u64)>,
    /// The threads whose wait has a timeout, or is of an unknown kind.
    pub timed: usize,
    /// The threads that wait for a socket, without a timeout.
    pub on_sockets: usize,
}

impl Limit {
    pub fn status(self) -> Status {
        match self {
            Self::Cpu | Self::Asleep | Self::Wall => Status::TimeLimit,
            Self::Memory | Self::Threads | Self::Disk | Self::Output => Status::ResourceLimit,
        }
    }
}

impl fmt::Display for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Full => "landlock",
            Self::OtherUser(_) => "other user",
        })
    }
}

/// Whether `output` says that the process died for want of memory.
pub fn ran_out_of_memory(output: &str) -> bool {
    output.contains("memory allocation of") || output.contains("out of memory")
}
