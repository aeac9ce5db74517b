//! Choosing between Linux's own code and the portable code, which Linux can run too.

use std::io::{self, PipeWriter};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

#[cfg(target_os = "linux")]
use super::linux;
use super::{Ceilings, Confinement, Exit, Member, Policy, Received, Sample, User, portable};
use crate::error::{Error, Result};

/// Set to anything but `0` or nothing, it has Linux grade as macOS and Windows do.
const SWITCH: &str = "WAKELAB_PORTABLE";

/// Whether the grader and the kit use only what every system has. If not, the grader can see
/// the state of a check's threads and send it sockets, and can link to a shared library.
pub fn is_portable() -> bool {
    !cfg!(target_os = "linux") || is_switched()
}

fn is_switched() -> bool {
    static IS_SET: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os(SWITCH).is_some_and(|to| !to.is_empty() && to != "0"));
    cfg!(target_os = "linux") && *IS_SET
}

/// Fails if the switch is set, since other people's marks must not depend on a stray variable.
pub fn require_own_system() -> Result<()> {
    if is_switched() {
        let problem = format!("{SWITCH} is set, which weakens the checks and the sandbox");
        return Err(Error::Usage(format!("{problem}; unset it to grade submissions")));
    }
    Ok(())
}

/// Defines functions that call the one of the same name in the chosen module.
macro_rules! functions {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?;)+) => {$(
        pub fn $name($($argument: $type),*) $(-> $output)? {
            #[cfg(target_os = "linux")]
            if !is_portable() {
                return linux::$name($($argument),*);
            }
            portable::$name($($argument),*)
        }
    )+};
}

functions! {
    fn confinement_available(secrets: &[&Path]) -> Result<()>;
    fn ceilings() -> Ceilings;
    fn raise_own_file_limit();
    fn is_listening(listener: &TcpListener) -> io::Result<bool>;
    fn user_named(name: &str) -> Result<User, String>;
    fn lend(folder: &Path, confinement: Confinement) -> io::Result<()>;
    fn keep_private(folder: &Path) -> io::Result<()>;
}

/// A child process. Dropping it ends the process. Linux's methods say what each is for.
pub enum Process {
    #[cfg(target_os = "linux")]
    Linux(linux::Process),
    Portable(portable::Process),
}

macro_rules! either {
    ($self:ident.$($call:tt)+) => {
        match $self {
            #[cfg(target_os = "linux")]
            Self::Linux(process) => process.$($call)+,
            Self::Portable(process) => process.$($call)+,
        }
    };
}

#[cfg(not(target_os = "linux"))]
use std::marker::Sized as Socket;
#[cfg(target_os = "linux")]
use std::os::fd::AsFd as Socket;

impl Process {
    pub fn spawn(
        command: Command,
        policy: Policy<'_>,
        stdout: Option<PipeWriter>,
    ) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        if !is_portable() {
            return linux::Process::spawn(command, policy, stdout).map(Self::Linux);
        }
        portable::Process::spawn(command, policy, stdout).map(Self::Portable)
    }

    pub fn receive(&mut self, output: &mut Vec<u8>, timeout: Duration) -> io::Result<Received> {
        either!(self.receive(output, timeout))
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        either!(self.send(bytes))
    }

    pub fn send_socket(&mut self, bytes: &[u8], socket: &impl Socket) -> io::Result<()> {
        either!(self.send_socket(bytes, socket))
    }

    pub fn hang_up(&mut self) {
        either!(self.hang_up())
    }

    pub fn sample(&self) -> io::Result<Option<Sample>> {
        either!(self.sample())
    }

    pub fn ask_threads_where_they_stand(&self) -> io::Result<usize> {
        either!(self.ask_threads_where_they_stand())
    }

    pub fn members(&self) -> io::Result<Vec<Member>> {
        either!(self.members())
    }

    pub fn room_for_files(&self) -> io::Result<u64> {
        either!(self.room_for_files())
    }

    pub fn deleted_file_bytes(&self) -> io::Result<u64> {
        either!(self.deleted_file_bytes())
    }

    pub fn while_stopped<T>(&self, look: impl FnOnce() -> T) -> io::Result<T> {
        either!(self.while_stopped(look))
    }

    pub fn end(self) -> Result<Exit> {
        either!(self.end())
    }
}
