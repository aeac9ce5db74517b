//! Seccomp: which system calls a confined process can make.
//!
//! These are lists of what is allowed, so a call that a later kernel adds is
//! denied. Left out on purpose: making or connecting a socket, changing a file's
//! mode, owner or times, links, tracing, io_uring, and leaving the process group.

use std::collections::BTreeMap;
use std::io;
use std::sync::LazyLock;

use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch,
};

use super::filesystem;
use crate::limits::CHECK_DISK;
use crate::sandbox::{Confinement, Policy, Role};

#[rustfmt::skip]
const ALWAYS: &[c_long] = &[
    // Memory, threads and the process's own life.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_futex, SYS_rseq,
    SYS_set_robust_list, SYS_set_tid_address, SYS_sched_yield, SYS_sched_getaffinity, SYS_getcpu,
    SYS_execve, SYS_exit, SYS_exit_group, SYS_restart_syscall,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack,
    // Facts.
    SYS_getpid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getrandom,
    SYS_uname, SYS_sysinfo, SYS_getrusage, SYS_getcwd,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_nanosleep, SYS_clock_nanosleep,
    // Files, as far as Landlock lets them be opened.
    SYS_openat, SYS_close, SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64,
    SYS_lseek, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_unlinkat, SYS_renameat2, SYS_ftruncate, SYS_fsync, SYS_fdatasync,
    SYS_dup, SYS_pipe2,
    // Sockets that it already has, and waiting for them.
    SYS_accept, SYS_accept4, SYS_recvfrom, SYS_recvmsg, SYS_shutdown, SYS_getsockname,
    SYS_getpeername, SYS_getsockopt, SYS_ppoll, SYS_eventfd2, SYS_epoll_create1, SYS_epoll_ctl,
    SYS_epoll_pwait,
];

#[rustfmt::skip]
#[cfg(target_arch = "x86_64")]
const ON_THIS_ARCHITECTURE: &[c_long] = &[
    SYS_arch_prctl, SYS_open, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_unlink, SYS_rmdir,
    SYS_rename, SYS_renameat, SYS_pipe, SYS_poll, SYS_epoll_wait, SYS_time,
];
#[cfg(target_arch = "aarch64")]
const ON_THIS_ARCHITECTURE: &[c_long] = &[38]; // `renameat`, which libc does not name here.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const ON_THIS_ARCHITECTURE: &[c_long] = &[];

/// The compiler runs a linker, and locks and links its incremental files.
#[rustfmt::skip]
const FOR_COMPILERS: &[c_long] = &[
    SYS_clone, SYS_wait4, SYS_waitid, SYS_flock, SYS_linkat, SYS_fcntl, SYS_statfs, SYS_fstatfs,
    SYS_umask, SYS_mkdirat, SYS_chdir, SYS_getppid, SYS_fallocate, SYS_copy_file_range,
    #[cfg(target_arch = "x86_64")] SYS_vfork,
    #[cfg(target_arch = "x86_64")] SYS_mkdir,
    // Never for a check: a failed `Command::exec` is safe Rust, and would put the
    // answer's own pipe in place of the grader's socket.
    SYS_dup3,
    #[cfg(target_arch = "x86_64")] SYS_dup2,
    // To copy a file, and to mark a program executable. No answer's code runs here.
    SYS_fchmod, SYS_fchmodat,
    #[cfg(target_arch = "x86_64")] SYS_chmod,
];

/// The outer error is a failure to find out.
pub fn available() -> io::Result<Result<(), String>> {
    let architecture = std::env::consts::ARCH;
    if TargetArch::try_from(architecture).is_err() {
        return Ok(Err(format!("there is no seccomp filter for {architecture}")));
    }
    // A filter binds only the thread that sets it.
    let trial = std::thread::Builder::new().spawn(|| enforce(&FOR_CHECK))?.join();
    Ok(trial.ok().and_then(Result::ok).ok_or_else(|| "this kernel refuses seccomp filters".into()))
}

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

static FOR_CHECK: LazyLock<BpfProgram> = LazyLock::new(|| compile(Rules::new()));
static FOR_CHECK_WITHOUT_LANDLOCK: LazyLock<BpfProgram> = LazyLock::new(|| compile(short_seeks()));
static FOR_COMPILER: LazyLock<BpfProgram> =
    LazyLock::new(|| compile(FOR_COMPILERS.iter().map(|&call| (call, Vec::new())).collect()));

pub fn filter(policy: Policy<'_>) -> &'static BpfProgram {
    match (policy.role, policy.confinement) {
        (Role::RunCheck { .. }, Confinement::Full) => &FOR_CHECK,
        (Role::RunCheck { .. }, _) => &FOR_CHECK_WITHOUT_LANDLOCK,
        _ => &FOR_COMPILER,
    }
}

pub fn enforce(filter: &BpfProgram) -> io::Result<()> {
    seccompiler::apply_filter(filter).map_err(|_| io::ErrorKind::Unsupported.into())
}

fn compile(overrides: Rules) -> BpfProgram {
    let mut rules = with_conditions();
    let signals = filesystem::scopes_signals().then_some(&SYS_tgkill);
    for &call in ALWAYS.iter().chain(ON_THIS_ARCHITECTURE).chain(signals) {
        rules.insert(call, Vec::new());
    }
    rules.extend(overrides);
    // "No such call" makes libc fall back, as from `clone3`, whose flags a
    // filter cannot see, to `clone`.
    let denied = SeccompAction::Errno(ENOSYS as u32);
    let architecture = std::env::consts::ARCH.try_into().expect("`available` has checked this");
    let filter = SeccompFilter::new(rules, denied, SeccompAction::Allow, architecture);
    filter.and_then(TryInto::try_into).expect("the rules are valid")
}

/// Calls that are allowed with some arguments only.
fn with_conditions() -> Rules {
    let one_of = |argument, values: &[c_int]| -> Vec<SeccompRule> {
        values.iter().map(|&value| rule([masked(argument, !0, value)])).collect()
    };
    let null = |argument| whole(argument, SeccompCmpOp::Eq, 0);
    // The grader must be able to look into a folder, to measure and remove it.
    let open_to_its_owner = |argument| vec![rule([masked(argument, 0o700, 0o700)])];
    let option = |level, name| rule([masked(1, !0, level), masked(2, !0, name)]);
    // A datagram socket could send to any path.
    let connected = |kind| rule([masked(0, !0, AF_UNIX), masked(1, 0xf, kind)]);
    BTreeMap::from([
        (SYS_clone, vec![rule([masked(0, CLONE_THREAD, CLONE_THREAD)])]),
        (SYS_socketpair, vec![connected(SOCK_STREAM), connected(SOCK_SEQPACKET)]),
        (SYS_sendto, vec![rule([null(4)])]),
        (SYS_sendmsg, vec![rule([masked(2, MSG_FASTOPEN, 0)])]),
        (
            SYS_setsockopt,
            vec![
                option(IPPROTO_TCP, TCP_NODELAY),
                option(SOL_SOCKET, SO_RCVTIMEO),
                option(SOL_SOCKET, SO_SNDTIMEO),
                option(SOL_SOCKET, SO_RCVBUF),
                option(SOL_SOCKET, SO_SNDBUF),
                option(SOL_SOCKET, SO_LINGER),
                option(SOL_SOCKET, SO_KEEPALIVE),
            ],
        ),
        // Not `F_SETOWN`, which has the kernel send a signal to any process.
        (SYS_fcntl, one_of(1, &[F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC])),
        (SYS_ioctl, one_of(1, &[FIONBIO as c_int, FIONREAD as c_int, FIOCLEX as c_int])),
        (SYS_prctl, one_of(0, &[PR_SET_NAME, PR_GET_NAME])),
        // Its own thread's, and no other's.
        (SYS_sched_setaffinity, vec![rule([masked(0, !0, 0)])]),
        (SYS_prlimit64, vec![rule([masked(0, !0, 0), null(2)])]),
        (SYS_mkdirat, open_to_its_owner(2)),
        #[cfg(target_arch = "x86_64")]
        (SYS_mkdir, open_to_its_owner(1)),
    ])
}

/// Without Landlock, a check can open `/proc/self/mem`, in which its tokens lie.
/// All of its memory is far into that file, and no file of its own is that long.
///
/// Hiding the process from `/proc` would hide its threads from the grader too.
fn short_seeks() -> Rules {
    const FURTHEST: u64 = u32::MAX as u64;
    let near = |argument| whole(argument, SeccompCmpOp::Le, FURTHEST);
    let from = |origin| masked(2, !0, origin);
    // Steps forward from the present place would add up.
    let seeks = vec![
        rule([from(SEEK_SET), near(1)]),
        rule([from(SEEK_END)]),
        rule([from(SEEK_CUR), whole(1, SeccompCmpOp::Eq, 0)]),
        rule([from(SEEK_CUR), whole(1, SeccompCmpOp::Ge, CHECK_DISK.wrapping_neg())]),
    ];
    let [reads, writes] = [(); 2].map(|()| vec![rule([near(3)])]);
    Rules::from([(SYS_lseek, seeks), (SYS_pread64, reads), (SYS_pwrite64, writes)])
}

fn whole(argument: u8, operator: SeccompCmpOp, value: u64) -> SeccompCondition {
    SeccompCondition::new(argument, SeccompCmpArgLen::Qword, operator, value)
        .expect("the argument exists")
}

fn rule<const N: usize>(conditions: [SeccompCondition; N]) -> SeccompRule {
    SeccompRule::new(conditions.into()).expect("the rule has conditions")
}

fn masked(argument: u8, mask: c_int, value: c_int) -> SeccompCondition {
    let operator = SeccompCmpOp::MaskedEq(mask.cast_unsigned().into());
    SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operator, value.cast_unsigned().into())
        .expect("the argument exists")
}
