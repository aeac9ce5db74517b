//! A child process on Linux: in a session of its own, limited, and confined.

mod ceilings;
mod filesystem;
mod limits;
mod observe;
mod syscalls;
mod users;

use std::io::{self, IoSlice, PipeWriter, Read as _};
use std::mem::MaybeUninit;
use std::net::{Shutdown, TcpListener};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt as _, ExitStatusExt as _};
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};

pub use self::ceilings::ceilings;
use self::limits::Bound;
pub use self::limits::raise_own_file_limit;
pub use self::users::{keep_private, lend, user_named};
use super::{Confinement, Exit, Member, Policy, Received, Role, Sample};
use crate::error::{Error, Result};
use crate::limits::Limit;

/// Between two looks at a child that is about to stop or to exit.
const MOMENT: Duration = Duration::from_micros(200);
const LONGEST_STOPPING: Duration = Duration::from_secs(1);

/// Fails, and says why, if a confined process could run free here or read one of `secrets`.
pub fn confinement_available(secrets: &[&Path]) -> Result<()> {
    filesystem::available(secrets).and(syscalls::available()?).map_err(Error::CannotConfine)
}

/// False once a check has shut the listener down.
pub fn is_listening(listener: &TcpListener) -> io::Result<bool> {
    Ok(rustix::net::sockopt::socket_acceptconn(listener)?)
}

pub struct Process {
    child: Child,
    /// The child's standard input, output and error. It is a socket because a
    /// pipe can be opened again, for reading, through `/proc/self/fd`.
    channel: UnixStream,
    role: Role,
    confinement: Confinement,
    reaped: bool,
}

impl Process {
    /// Its standard output goes to `stdout` if there is one, and else with the rest.
    pub fn spawn(
        mut command: Command,
        policy: Policy<'_>,
        stdout: Option<PipeWriter>,
    ) -> io::Result<Self> {
        let (channel, theirs) = UnixStream::pair()?;
        let theirs = OwnedFd::from(theirs);
        let stdout = stdout.map_or_else(|| theirs.try_clone(), |pipe| Ok(pipe.into()))?;
        command.stdin(theirs.try_clone()?).stdout(stdout).stderr(theirs);

        let (mut ruleset, filter) = match (policy.confinement, policy.role) {
            (Confinement::Full, _) => {
                (Some(filesystem::ruleset(policy)?), Some(syscalls::filter(policy)))
            }
            (Confinement::OtherUser(user), Role::CompileAnswer | Role::RunCheck { .. }) => {
                command.uid(user.uid).gid(user.gid);
                (None, Some(syscalls::filter(policy)))
            }
            (Confinement::OtherUser(_) | Confinement::None, _) => (None, None),
        };
        let limits = limits::of(policy.role);
        let grader = process::getpid();
        let restrict = move || {
            process::setsid()?;
            process::set_parent_process_death_signal(Some(Signal::KILL))?;
            if process::getppid() != Some(grader) {
                return Err(io::ErrorKind::Interrupted.into());
            }
            for &(resource, limit) in &limits {
                process::setrlimit(resource, limit)?;
            }
            if filter.is_some() {
                close_inherited_files();
            }
            ruleset.take().map(filesystem::enforce).transpose()?;
            filter.map(syscalls::enforce).transpose()?;
            Ok(())
        };
        // SAFETY: between `fork` and `exec`, the closure only makes system
        // calls on data that was prepared above. It takes no lock.
        unsafe { command.pre_exec(restrict) };
        Ok(Self {
            child: command.spawn()?,
            channel,
            role: policy.role,
            confinement: policy.confinement,
            reaped: false,
        })
    }

    /// Appends what the process prints within `timeout`.
    pub fn receive(&mut self, output: &mut Vec<u8>, timeout: Duration) -> io::Result<Received> {
        let timespec = timeout.try_into().map_err(io::Error::other)?;
        let mut sources = [PollFd::new(&self.channel, PollFlags::IN)];
        if rustix::io::retry_on_intr(|| poll(&mut sources, Some(&timespec)))? == 0 {
            // An unconfined child may have left a process of its own holding the socket.
            return Ok(if self.has_exited()? { self.drain(output) } else { Received::Nothing });
        }
        let mut buffer = [0; 64 * 1024];
        if let Ok(count @ 1..) = self.channel.read(&mut buffer) {
            output.extend_from_slice(&buffer[..count]);
            return Ok(Received::Output);
        }
        // The socket closes a moment before the exit, or is closed on purpose.
        if self.has_exited()? {
            return Ok(Received::Closed);
        }
        std::thread::sleep(MOMENT);
        Ok(Received::Nothing)
    }

    fn drain(&mut self, output: &mut Vec<u8>) -> Received {
        let _ = self.channel.shutdown(Shutdown::Read);
        let _ = self.channel.read_to_end(output);
        Received::Closed
    }

    fn has_exited(&self) -> io::Result<bool> {
        self.has(WaitIdOptions::EXITED)
    }

    /// Leaves the child unreaped, so that its id cannot pass to another process.
    fn has(&self, changes: WaitIdOptions) -> io::Result<bool> {
        let options = changes | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(process::waitid(WaitId::Pid(self.pid()), options)?.is_some())
    }

    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.send_with(bytes, &[])
    }

    pub fn send_socket(&mut self, bytes: &[u8], socket: &impl AsFd) -> io::Result<()> {
        self.send_with(bytes, &[socket.as_fd()])
    }

    fn send_with(&self, bytes: &[u8], files: &[BorrowedFd<'_>]) -> io::Result<()> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !files.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(files));
        }
        let flags = SendFlags::NOSIGNAL | SendFlags::DONTWAIT;
        match sendmsg(&self.channel, &[IoSlice::new(bytes)], &mut control, flags) {
            // A child that has died, or does not read, loses the message. Its
            // verdict follows from that.
            Ok(_) | Err(Errno::PIPE | Errno::CONNRESET | Errno::AGAIN) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Ends the child's input.
    pub fn hang_up(&mut self) {
        let _ = self.channel.shutdown(Shutdown::Write);
    }

    pub fn sample(&self) -> io::Result<Option<Sample>> {
        let mut sample =
            users::as_its_owner(self.confinement, || observe::sample(self.child.id()))?;
        // While it has output that the grader has not read, it may be waiting for the grader.
        if let Some(sample) = &mut sample
            && rustix::io::ioctl_fionread(&self.channel)? > 0
        {
            sample.asleep = None;
        }
        Ok(sample)
    }

    /// Signals some of its threads, but not the first, as `protocol` says, and gives their
    /// number. Where no handler is set, these signals do nothing.
    pub fn ask_threads_where_they_stand(&self) -> io::Result<usize> {
        const MOST_ASKED: usize = 16;
        let process = self.child.id();
        let mut threads = users::as_its_owner(self.confinement, || observe::threads(process))?;
        threads.retain(|thread| thread.id != process);
        threads.sort_by_key(|thread| !thread.is_running);
        let ask = |thread: &&observe::Thread| {
            let signal = if thread.is_running { libc::SIGURG } else { libc::SIGWINCH };
            // SAFETY: the child is not reaped, so its id is still its own, and the call
            // reaches no thread outside it.
            unsafe { libc::syscall(libc::SYS_tgkill, process, thread.id, signal) == 0 }
        };
        Ok(threads.iter().take(MOST_ASKED).filter(ask).count())
    }

    /// It and all that it started.
    pub fn members(&self) -> io::Result<Vec<Member>> {
        users::as_its_owner(self.confinement, || observe::session(self.child.id()))
    }

    /// The size of its table of open files. That doubles when it is full and never shrinks, so
    /// it still shows the most that were open at once.
    pub fn room_for_files(&self) -> io::Result<u64> {
        observe::room_for_files(self.child.id())
    }

    /// The size of the files that it has deleted and still holds open.
    pub fn deleted_file_bytes(&self) -> io::Result<u64> {
        users::as_its_owner(self.confinement, || observe::deleted_file_bytes(self.child.id()))
    }

    /// Holds all of its threads still for as long as `look` takes.
    pub fn while_stopped<T>(&self, look: impl FnOnce() -> T) -> io::Result<T> {
        process::kill_process_group(self.pid(), Signal::STOP)?;
        // The wait has an end, since a signal from elsewhere can call the stop off.
        let began = Instant::now();
        while !self.has(WaitIdOptions::STOPPED | WaitIdOptions::EXITED)?
            && began.elapsed() < LONGEST_STOPPING
        {
            std::thread::sleep(MOMENT);
        }
        let seen = look();
        process::kill_process_group(self.pid(), Signal::CONT)?;
        Ok(seen)
    }

    /// Ends the child, and whatever it started, and says how it went.
    pub fn end(mut self) -> Result<Exit> {
        let status = self.kill()?;
        Ok(match status.signal() {
            Some(libc::SIGXCPU) => {
                limits::require_own(self.role, Bound::CpuTime)?;
                Exit::Over(Limit::Cpu)
            }
            Some(libc::SIGXFSZ) => {
                limits::require_own(self.role, Bound::FileSize)?;
                Exit::Over(Limit::Disk)
            }
            _ => Exit::of(status),
        })
    }

    fn kill(&mut self) -> io::Result<std::process::ExitStatus> {
        let _ = process::kill_process_group(self.pid(), Signal::KILL);
        self.reaped = true;
        self.child.wait()
    }

    fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.reaped {
            let _ = self.kill();
        }
    }
}

/// Whoever started the grader may have left files open in it.
fn close_inherited_files() {
    // SAFETY: this only marks descriptors to be closed by the coming `exec`.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}
