//! Starting, confining, watching and ending the processes that touch an answer.
//!
//! This is the only part of the grader with `unsafe`, or with code for one
//! operating system. `docs/security.md` says what it prevents.

pub mod job_control;
#[cfg(target_os = "linux")]
mod linux;
mod portable;
mod query;
mod stopwatch;
mod system;
mod tool;
mod vigil;

use std::fmt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

pub use self::query::output_of;
pub use self::stopwatch::Stopwatch;
pub use self::system::{
    Process, ceilings, confinement_available, is_listening, is_portable, keep_private, lend,
    raise_own_file_limit, require_own_system, user_named,
};
pub use self::tool::{Finished, Tool};
pub use self::vigil::{Stall, Vigil};
use crate::limits::Limit;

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
    RunCheck {
        time_limit: Duration,
    },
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

impl Role {
    /// What a message calls a process in this role.
    #[cfg(target_os = "linux")]
    fn process(self) -> &'static str {
        match self {
            Self::Trusted => "a tool",
            Self::CompileAnswer | Self::CompileChecks => "the compiler",
            Self::RunCheck { .. } => "a check",
        }
    }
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
#[derive(Debug, PartialEq)]
pub enum Exit {
    Code(i32),
    /// By a signal or an exception that its own code drew.
    Crashed(String),
    /// By the kernel or the grader, for passing a limit.
    Over(Limit),
    /// From outside, as by Ctrl-C, or by the kernel when memory runs out.
    Killed(String),
}

/// The most that the grader and its children can have, where there is a most.
#[derive(Default)]
pub struct Ceilings {
    pub memory: Option<u64>,
    pub threads: Option<u64>,
    /// For each process.
    pub open_files: Option<u64>,
    /// For each process, and counting what it has only reserved.
    pub address_space: Option<u64>,
}

/// A look at a running process.
pub struct Sample {
    pub cpu: Duration,
    pub memory: u64,
    pub threads: usize,
    /// Present if no thread wants a core.
    pub asleep: Option<Asleep>,
}

/// A process, or one that it started, as far as that shows whether it is getting on.
#[derive(PartialEq)]
pub struct Member {
    pub id: u32,
    pub cpu: Duration,
    /// By a signal or a debugger.
    pub is_stopped: bool,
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

impl Exit {
    pub const SUCCESS: Self = Self::Code(0);

    fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            use signal_hook::consts::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
            if ![SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP].contains(&signal) {
                return Self::Killed(status.to_string());
            }
        }
        status.code().map_or_else(|| Self::Crashed(status.to_string()), Self::of_code)
    }

    /// Windows has no signals, and tells of such an end with a code that Unix has no room for.
    fn of_code(code: i32) -> Self {
        match code.cast_unsigned() {
            0xC000_013A => Self::Killed("Ctrl-C".into()),
            0xC000_0005 => Self::Crashed("access violation".into()),
            0xC000_0409 => Self::Crashed("aborted".into()),
            status @ 0xC000_0000..0xD000_0000 => Self::Crashed(format!("exception {status:#x}")),
            _ => Self::Code(code),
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

/// The signals that ask the grader to stop.
pub const REQUESTS_TO_STOP: &[i32] = &[
    signal_hook::consts::SIGINT,
    signal_hook::consts::SIGTERM,
    #[cfg(unix)]
    signal_hook::consts::SIGHUP,
];

/// Keeps a low `ulimit` from killing the grader, so that it can say what is wrong.
pub fn bear_low_limits() -> std::io::Result<()> {
    // A write past `ulimit -f` then fails. Unlike ignoring the signal, a handler does not pass
    // on to a compiler or a check.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())?;
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        // SAFETY: this only sets an option. Without it, glibc reserves 64 MiB for each thread.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 2) };
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_of_windows_tells_a_crash_from_an_exit_and_from_ctrl_c() {
        let exit = |status: u32| Exit::of_code(status.cast_signed());
        assert_eq!(exit(0xC000_013A), Exit::Killed("Ctrl-C".into()));
        assert_eq!(exit(0xC000_0409), Exit::Crashed("aborted".into()));
        assert_eq!(exit(0xC000_00FD), Exit::Crashed("exception 0xc00000fd".into()));
        for code in [0, 1, 101, -1] {
            assert_eq!(Exit::of_code(code), Exit::Code(code));
        }
    }
}
