//! Runs a command, and has a say in its system calls and those of all that it starts.

use std::fs::{self, File};
use std::os::fd::{AsRawFd as _, FromRawFd as _, OwnedFd};
use std::os::unix::fs::FileExt as _;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::{mem, thread};

use libc::*;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::{Ran, WAKELAB, run};

/// Which argument of a call says what it is about.
#[derive(Clone, Copy)]
enum About {
    Path(usize),
    OpenFile,
    Nothing,
}

/// The calls that start a process or a thread, open or write a file, or make a socket,
/// each with an error that a real machine gives it.
const CALLS: &[(c_long, &str, About, c_int)] = &[
    (SYS_clone, "clone", About::Nothing, EAGAIN),
    (SYS_clone3, "clone3", About::Nothing, EAGAIN),
    (SYS_execve, "exec", About::Path(0), ENOENT),
    (SYS_openat, "open", About::Path(1), EMFILE),
    (SYS_write, "write", About::OpenFile, ENOSPC),
    (SYS_mkdirat, "mkdir", About::Path(1), ENOSPC),
    #[cfg(target_arch = "x86_64")]
    (SYS_mkdir, "mkdir", About::Path(0), ENOSPC),
    (SYS_pipe2, "pipe", About::Nothing, EMFILE),
    (SYS_socketpair, "socketpair", About::Nothing, EMFILE),
    (SYS_socket, "socket", About::Nothing, EMFILE),
    (SYS_bind, "bind", About::Nothing, EADDRINUSE),
    (SYS_connect, "connect", About::Nothing, EADDRNOTAVAIL),
    (SYS_sendmsg, "send", About::Nothing, ETOOMANYREFS),
    (SYS_landlock_create_ruleset, "landlock", About::Nothing, EMFILE),
];

/// A call that is waiting for its answer. Its process is one that the command started.
pub struct Call {
    pub name: &'static str,
    pub path: String,
    thread: u32,
}

pub enum Answer {
    Allow,
    Refuse,
    Kill,
    Stop,
}

impl Call {
    pub fn is_the_graders(&self) -> bool {
        self.program_is(|program| program == Path::new(WAKELAB))
    }

    pub fn is_a_checks(&self) -> bool {
        self.program_is(|program| program.ends_with("bin/checks"))
    }

    pub fn is_off_the_main_thread(&self) -> bool {
        let status = fs::read_to_string(format!("/proc/{}/status", self.thread));
        status.is_ok_and(|status| !status.contains(&format!("Tgid:\t{}\n", self.thread)))
    }

    /// Whether the caller was started with `argument`.
    pub fn has_argument(&self, argument: &str) -> bool {
        let arguments = fs::read_to_string(format!("/proc/{}/cmdline", self.thread));
        arguments.is_ok_and(|all| all.split('\0').any(|own| own == argument))
    }

    fn program_is(&self, test: impl Fn(&Path) -> bool) -> bool {
        fs::read_link(format!("/proc/{}/exe", self.thread)).is_ok_and(|program| test(&program))
    }
}

pub fn interposed(command: &mut Command, mut decide: impl FnMut(&Call) -> Answer) -> Ran {
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        // The filter binds only this thread, and what it starts.
        let runner = scope.spawn(move || {
            sender.send(listen()).unwrap();
            run(command)
        });
        let listener = receiver.recv().unwrap();
        while !runner.is_finished() {
            let mut sources = [PollFd::new(&listener, PollFlags::IN)];
            let _ = poll(&mut sources, Some(&Timespec { tv_sec: 0, tv_nsec: 2_000_000 }));
            if sources[0].revents().contains(PollFlags::IN) {
                answer_one(&listener, &mut decide);
            }
        }
        runner.join().unwrap()
    })
}

fn listen() -> OwnedFd {
    // The library has no action that notifies, so another stands in for it.
    let rules = CALLS.iter().map(|call| (call.0, Vec::new())).collect();
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Log, architecture);
    let mut program = BpfProgram::try_from(filter.unwrap()).unwrap();
    for instruction in program.iter_mut().filter(|instruction| instruction.k == SECCOMP_RET_LOG) {
        instruction.k = SECCOMP_RET_USER_NOTIF;
    }
    let program = sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr().cast() };
    // SAFETY: the program outlives the call, which gives a descriptor that nothing else owns.
    unsafe {
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
        assert!(listener >= 0, "{}", std::io::Error::last_os_error());
        OwnedFd::from_raw_fd(listener as c_int)
    }
}

fn answer_one(listener: &OwnedFd, decide: &mut impl FnMut(&Call) -> Answer) {
    // SAFETY: this is plain data, which the kernel wants zeroed.
    let mut notice: seccomp_notif = unsafe { mem::zeroed() };
    // SAFETY: the request writes one notice. It fails if the caller has died meanwhile.
    if unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_RECV, &mut notice) } != 0 {
        return;
    }
    let &(_, name, about, error) =
        CALLS.iter().find(|call| call.0 == c_long::from(notice.data.nr)).unwrap();
    let path = path_of(notice.pid, about, notice.data.args).unwrap_or_default();
    let mut reply = seccomp_notif_resp { id: notice.id, val: 0, error: 0, flags: 0 };
    match decide(&Call { name, path, thread: notice.pid }) {
        Answer::Allow => reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Answer::Refuse => reply.error = -error,
        // SAFETY: the thread is waiting for this answer, so the id is still its own.
        Answer::Kill => drop(unsafe { kill(notice.pid as pid_t, SIGKILL) }),
        Answer::Stop => {
            // SAFETY: likewise.
            unsafe { kill(notice.pid as pid_t, SIGSTOP) };
            reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        }
    }
    // SAFETY: the request reads one reply.
    unsafe { ioctl(listener.as_raw_fd(), SECCOMP_IOCTL_NOTIF_SEND, &reply) };
}

fn path_of(thread: u32, about: About, arguments: [u64; 6]) -> Option<String> {
    match about {
        About::Path(index) => {
            let mut bytes = [0; 1024];
            let memory = File::open(format!("/proc/{thread}/mem")).ok()?;
            memory.read_at(&mut bytes, arguments[index]).ok()?;
            Some(std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_string_lossy().into())
        }
        About::OpenFile => {
            let path = fs::read_link(format!("/proc/{thread}/fd/{}", arguments[0])).ok()?;
            path.is_absolute().then(|| path.to_string_lossy().into())
        }
        About::Nothing => None,
    }
}
