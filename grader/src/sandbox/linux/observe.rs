//! Reading a child's state from `/proc`.

use std::os::unix::fs::{FileExt as _, MetadataExt as _};
use std::time::Duration;
use std::{fs, io};

use crate::sandbox::{Asleep, Member, Sample};

/// The unit of `/proc/PID/stat`, on every architecture that Rust runs on.
const TICK: Duration = Duration::from_millis(10);

/// A sleep of this many seconds outlasts the longest time limit that a check can have.
const NEVER: i64 = 1800;

/// A read that fails means that a thread or the process has just ended, and the
/// next look will do. But a grader that is short of files would never see anything.
fn seen<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    let is_shortage = |code| matches!(code, libc::EMFILE | libc::ENFILE | libc::ENOMEM);
    match read {
        Err(error) if error.raw_os_error().is_some_and(is_shortage) => Err(error),
        read => Ok(read.ok()),
    }
}

pub fn sample(pid: u32) -> io::Result<Option<Sample>> {
    let Some(stat) = seen(fs::read(format!("/proc/{pid}/stat")))? else { return Ok(None) };
    Ok(parse_stat(&stat, seen(asleep(pid))?.flatten()))
}

/// Every live process in the session that `leader` began.
pub fn session(leader: u32) -> io::Result<Vec<Member>> {
    let mut members = Vec::new();
    for entry in fs::read_dir("/proc")? {
        let Ok(id) = entry?.file_name().to_string_lossy().parse::<u32>() else { continue };
        // SAFETY: this only asks for a number. A `Pid` could not hold a kernel thread's 0.
        if unsafe { libc::getsid(id as libc::pid_t) } != leader as libc::pid_t {
            continue;
        }
        let Some(stat) = seen(fs::read(format!("/proc/{id}/stat")))? else { continue };
        let state = fields_of(&stat).and_then(|fields| fields.first().copied());
        if state != Some("Z")
            && let Some(Sample { cpu, asleep, .. }) = parse_stat(&stat, seen(asleep(id))?.flatten())
        {
            members.push(Member { id, cpu, is_stopped: matches!(state, Some("T" | "t")), asleep });
        }
    }
    Ok(members)
}

/// From the third on.
fn fields_of(stat: &[u8]) -> Option<Vec<&str>> {
    // The process chooses its own name, which comes before the last bracket.
    let after_name = stat.rsplit(|&byte| byte == b')').next()?;
    Some(str::from_utf8(after_name).ok()?.split_whitespace().collect())
}

fn parse_stat(stat: &[u8], asleep: Option<Asleep>) -> Option<Sample> {
    let fields = fields_of(stat)?;
    let field = |number: usize| fields.get(number - 3)?.parse::<u32>().ok();
    Some(Sample {
        cpu: TICK * (field(14)? + field(15)?),
        threads: field(20)? as usize,
        memory: u64::from(field(24)?) * rustix::param::page_size() as u64,
        asleep,
    })
}

fn asleep(pid: u32) -> io::Result<Option<Asleep>> {
    let mut asleep = Asleep { switches: Vec::new(), timed: 0, on_sockets: 0 };
    for thread in fs::read_dir(format!("/proc/{pid}/task"))? {
        let thread = thread?;
        let id = thread.file_name().to_string_lossy().parse().map_err(io::Error::other)?;
        // The wait first: if the thread has run since, its count shows it next time.
        let call = seen(fs::read_to_string(thread.path().join("syscall")))?.unwrap_or_default();
        let status = fs::read(thread.path().join("status"))?;
        let status = String::from_utf8_lossy(&status);
        let value = |key| value_in(&status, key);
        if !value("State:").is_some_and(|state| state.starts_with('S')) {
            return Ok(None);
        }
        let switches = value("voluntary_ctxt_switches:").and_then(|count| count.parse().ok());
        asleep.switches.push((id, switches.unwrap_or(0)));
        match wait_of(&call) {
            // That is all that the main thread does, once the check has begun.
            Some(WaitingFor::TheGrader) if id == pid => {}
            Some(WaitingFor::AnotherThread) => {}
            Some(WaitingFor::ASocket) => asleep.on_sockets += 1,
            Some(WaitingFor::TheClock { address }) => {
                let never_ends = seen(seconds_at(pid, address))? >= Some(NEVER);
                asleep.timed += usize::from(!never_ends);
            }
            Some(WaitingFor::TheGrader) | None => asleep.timed += 1,
        }
    }
    Ok(Some(asleep))
}

enum WaitingFor {
    AnotherThread,
    ASocket,
    TheGrader,
    /// For as long as the `timespec` at this address says.
    TheClock {
        address: u64,
    },
}

/// The kind of wait in a thread's `syscall` file, unless it may soon time out.
fn wait_of(call: &str) -> Option<WaitingFor> {
    let mut fields = call.split_whitespace();
    let number = fields.next()?.parse().ok()?;
    let mut argument = || u64::from_str_radix(fields.next()?.strip_prefix("0x")?, 16).ok();
    let [_, second, third, fourth] = [argument()?, argument()?, argument()?, argument()?];
    let no_timeout = fourth as i32 == -1;
    match number {
        libc::SYS_futex if fourth == 0 => Some(WaitingFor::AnotherThread),
        libc::SYS_clock_nanosleep if second == 0 => Some(WaitingFor::TheClock { address: third }),
        libc::SYS_recvmsg => Some(WaitingFor::TheGrader),
        libc::SYS_recvfrom | libc::SYS_sendto | libc::SYS_accept4 => Some(WaitingFor::ASocket),
        libc::SYS_epoll_pwait if no_timeout => Some(WaitingFor::ASocket),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait if no_timeout => Some(WaitingFor::ASocket),
        _ => None,
    }
}

/// The whole seconds of the `timespec` at `address` in the process.
fn seconds_at(pid: u32, address: u64) -> io::Result<i64> {
    let mut seconds = [0; 8];
    fs::File::open(format!("/proc/{pid}/mem"))?.read_exact_at(&mut seconds, address)?;
    Ok(i64::from_ne_bytes(seconds))
}

pub fn room_for_files(pid: u32) -> io::Result<u64> {
    let status = seen(fs::read(format!("/proc/{pid}/status")))?.unwrap_or_default();
    let status = String::from_utf8_lossy(&status);
    Ok(value_in(&status, "FDSize:").and_then(|size| size.parse().ok()).unwrap_or(0))
}

fn value_in<'a>(status: &'a str, key: &str) -> Option<&'a str> {
    status.lines().find_map(|line| line.strip_prefix(key)).map(str::trim)
}

pub struct Thread {
    pub id: u32,
    pub is_running: bool,
}

pub fn threads(pid: u32) -> io::Result<Vec<Thread>> {
    let entries = seen(fs::read_dir(format!("/proc/{pid}/task")))?.into_iter().flatten().flatten();
    let mut threads = Vec::new();
    for entry in entries {
        let Ok(id) = entry.file_name().to_string_lossy().parse() else { continue };
        let Some(stat) = seen(fs::read(entry.path().join("stat")))? else { continue };
        let is_running = fields_of(&stat).is_some_and(|fields| fields.first() == Some(&"R"));
        threads.push(Thread { id, is_running });
    }
    Ok(threads)
}

pub fn deleted_file_bytes(pid: u32) -> io::Result<u64> {
    let open = seen(fs::read_dir(format!("/proc/{pid}/fd")))?.into_iter().flatten().flatten();
    let files = open.filter_map(|entry| fs::metadata(entry.path()).ok());
    Ok(files.filter(|file| file.is_file() && file.nlink() == 0).map(|file| file.len()).sum())
}
