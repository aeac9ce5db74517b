//! What every system has: no confinement, and no limit but on time and output.
//!
//! A check stays in the grader's process group or console, so Ctrl-Z stops it too.

use std::io::{self, PipeWriter, Read as _, Write as _};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

#[cfg(unix)]
use process_wrap::std::ProcessGroup;
use process_wrap::std::{ChildWrapper, CommandWrap};

use super::{Ceilings, Confinement, Exit, Member, Policy, Received, Role, Sample, User};
use crate::error::{Error, Result};

const NOT_LINUX: &str = "only Linux has Landlock and seccomp";

pub fn confinement_available(_secrets: &[&Path]) -> Result<()> {
    Err(Error::CannotConfine(NOT_LINUX.into()))
}

pub fn ceilings() -> Ceilings {
    Ceilings::default()
}

pub fn raise_own_file_limit() {}

pub fn is_listening(_listener: &TcpListener) -> io::Result<bool> {
    Ok(true)
}

pub fn user_named(_name: &str) -> Result<User, String> {
    Err("running answers as another user needs Linux".into())
}

pub fn lend(_folder: &Path, _confinement: Confinement) -> io::Result<()> {
    Ok(())
}

pub fn keep_private(_folder: &Path) -> io::Result<()> {
    Ok(())
}

pub struct Process {
    child: Box<dyn ChildWrapper>,
    output: mpsc::Receiver<Vec<u8>>,
}

impl Process {
    pub fn spawn(
        mut command: Command,
        policy: Policy<'_>,
        stdout: Option<PipeWriter>,
    ) -> io::Result<Self> {
        if policy.confinement != Confinement::None {
            return Err(io::Error::other(NOT_LINUX));
        }
        // Windows cannot load its own libraries without this.
        command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        let (mut reader, writer) = io::pipe()?;
        command
            .stdin(Stdio::piped())
            .stdout(stdout.map_or_else(|| writer.try_clone(), Ok)?)
            .stderr(writer);
        let mut command = CommandWrap::from(command);
        // So that a compiler's linker ends with it, and lets go of the slot's files.
        if !matches!(policy.role, Role::RunCheck { .. }) {
            #[cfg(unix)]
            command.wrap(ProcessGroup::leader());
            #[cfg(windows)]
            command.wrap(process_wrap::std::JobObject);
        }
        let (sender, output) = mpsc::sync_channel(16);
        let process = Self { child: command.spawn()?, output };
        thread::Builder::new().spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while let Ok(count @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        })?;
        Ok(process)
    }

    pub fn receive(&mut self, output: &mut Vec<u8>, timeout: Duration) -> io::Result<Received> {
        Ok(match self.output.recv_timeout(timeout) {
            Ok(bytes) => {
                output.extend(bytes);
                Received::Output
            }
            Err(RecvTimeoutError::Timeout) => Received::Nothing,
            Err(RecvTimeoutError::Disconnected) if self.child.try_wait()?.is_some() => {
                Received::Closed
            }
            Err(RecvTimeoutError::Disconnected) => {
                thread::sleep(Duration::from_millis(1));
                Received::Nothing
            }
        })
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        // A child that has died loses the message. Its verdict follows from that.
        if let Some(stdin) = self.child.stdin() {
            let _ = stdin.write_all(bytes);
        }
        Ok(())
    }

    pub fn send_socket<S>(&mut self, _bytes: &[u8], _socket: &S) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn hang_up(&mut self) {
        *self.child.stdin() = None;
    }

    pub fn sample(&self) -> io::Result<Option<Sample>> {
        Ok(None)
    }

    pub fn ask_threads_where_they_stand(&self) -> io::Result<usize> {
        Ok(0)
    }

    pub fn members(&self) -> io::Result<Vec<Member>> {
        Ok(Vec::new())
    }

    pub fn room_for_files(&self) -> io::Result<u64> {
        Ok(0)
    }

    pub fn deleted_file_bytes(&self) -> io::Result<u64> {
        Ok(0)
    }

    pub fn while_stopped<T>(&self, look: impl FnOnce() -> T) -> io::Result<T> {
        Ok(look())
    }

    pub fn end(mut self) -> Result<Exit> {
        Ok(Exit::of(self.kill()?))
    }

    fn kill(&mut self) -> io::Result<ExitStatus> {
        // Once it has been reaped, its id may be another process's.
        if let Some(status) = self.child.try_wait()? {
            return Ok(status);
        }
        let _ = self.child.start_kill();
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn what_a_tool_started_ends_with_it() {
        let mut shell = Command::new("sh");
        shell.args(["-c", "sleep 600 & echo started; wait"]);
        let mut process = Process::spawn(shell, Policy::TRUSTED, None).unwrap();
        let (output, patience) = (&mut Vec::new(), Duration::from_secs(120));
        assert!(process.receive(output, patience).unwrap() == Received::Output);
        process.kill().unwrap();
        // The pipe closes only once `sleep` has gone too.
        assert!(process.receive(output, patience).unwrap() == Received::Closed);
    }
}
