//! The limits that the kernel enforces. The grader watches the rest.

use rustix::process::{self, Resource, Rlimit};

use crate::fault::Fault;
use crate::limits::{
    BUILD_CPU, BUILD_FILE, BUILD_MEMORY, CHECK_ADDRESS_SPACE, CHECK_DISK, CHECK_OPEN_FILES,
};
use crate::sandbox::Role;

pub fn of(role: Role) -> Vec<(Resource, Rlimit)> {
    let limit = |(resource, wanted): (Resource, u64)| {
        let ceiling = process::getrlimit(resource).maximum.unwrap_or(u64::MAX);
        // At the hard limit on CPU time, the signal would not say why it was sent.
        let slack = u64::from(resource == Resource::Cpu);
        let hard = (wanted + slack).min(ceiling);
        let soft = hard.saturating_sub(slack).max(slack).min(hard);
        (resource, Rlimit { current: Some(soft), maximum: Some(hard) })
    };
    wanted_for(role).into_iter().map(limit).collect()
}

fn wanted_for(role: Role) -> Vec<(Resource, u64)> {
    match role {
        Role::Trusted => Vec::new(),
        Role::CompileAnswer | Role::CompileChecks => vec![
            (Resource::Core, 0),
            (Resource::Cpu, BUILD_CPU.as_secs()),
            (Resource::Data, BUILD_MEMORY),
            (Resource::Fsize, BUILD_FILE),
        ],
        Role::RunCheck { time_limit } => vec![
            (Resource::Core, 0),
            // The grader ends it long before this, unless the grader is suspended.
            (Resource::Cpu, time_limit.as_secs() * 2 + 5),
            (Resource::Data, CHECK_ADDRESS_SPACE),
            (Resource::Fsize, CHECK_DISK),
            (Resource::Nofile, CHECK_OPEN_FILES),
        ],
    }
}

/// A limit for which the kernel ends a process with a signal.
#[derive(Clone, Copy)]
pub enum Bound {
    CpuTime,
    FileSize,
}

/// Fails if a process met a lower limit of the machine's, and not ours.
pub fn require_own(role: Role, bound: Bound) -> Result<(), Fault> {
    let (resource, what, setting) = match bound {
        Bound::CpuTime => (Resource::Cpu, "CPU time (SIGXCPU)", "-t"),
        Bound::FileSize => (Resource::Fsize, "the size of a file (SIGXFSZ)", "-f"),
    };
    let wanted = wanted_for(role).into_iter().find(|limit| limit.0 == resource);
    let given = of(role).into_iter().find(|limit| limit.0 == resource);
    if wanted.zip(given).is_some_and(|(wanted, given)| given.1.current == Some(wanted.1)) {
        return Ok(());
    }
    Err(Fault::LowLimit { process: role.process(), what, setting })
}

/// Sockets on their way to all the running checks count against the grader's
/// limit, which is often only 1,024.
pub fn raise_own_file_limit() {
    let limit = process::getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(1 << 16);
    let current = limit.current.map(|current| current.max(wanted));
    let _ = process::setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}
