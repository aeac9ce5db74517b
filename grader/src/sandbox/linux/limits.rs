//! The limits that the kernel enforces. The grader watches the rest.

use rustix::process::{self, Resource, Rlimit};

use crate::limits::{
    BUILD_CPU, BUILD_FILE, BUILD_MEMORY, CHECK_DISK, CHECK_MEMORY, CHECK_OPEN_FILES, CHECK_THREADS,
};
use crate::sandbox::Role;

pub fn of(role: Role) -> Vec<(Resource, Rlimit)> {
    // The kernel counts each thread's whole stack, used or not.
    let stacks = CHECK_THREADS as u64 * (4 << 20);
    let wanted: &[(Resource, u64)] = match role {
        Role::Trusted => return Vec::new(),
        Role::CompileAnswer | Role::CompileChecks => &[
            (Resource::Cpu, BUILD_CPU.as_secs()),
            (Resource::Data, BUILD_MEMORY),
            (Resource::Fsize, BUILD_FILE),
        ],
        Role::RunCheck { time_limit } => &[
            // The grader ends it long before this, unless the grader is suspended.
            (Resource::Cpu, time_limit.as_secs() * 2 + 5),
            (Resource::Data, CHECK_MEMORY + stacks),
            (Resource::Fsize, CHECK_DISK),
            (Resource::Nofile, CHECK_OPEN_FILES),
        ],
    };
    let limit = |&(resource, wanted): &(Resource, u64)| {
        let ceiling = process::getrlimit(resource).maximum.unwrap_or(u64::MAX);
        // At the hard limit on CPU time, the signal would not say why it was sent.
        let slack = u64::from(resource == Resource::Cpu);
        let (soft, hard) = (wanted.min(ceiling), (wanted + slack).min(ceiling));
        (resource, Rlimit { current: Some(soft), maximum: Some(hard) })
    };
    wanted.iter().chain(&[(Resource::Core, 0)]).map(limit).collect()
}

/// Whether a file that grew too large did so by our limit, and not by a lower one of the machine's.
pub fn file_size_is_ours() -> bool {
    process::getrlimit(Resource::Fsize).maximum.is_none_or(|ceiling| ceiling >= BUILD_FILE)
}

/// Sockets on their way to all the running checks count against the grader's
/// limit, which is often only 1,024.
pub fn raise_own_file_limit() {
    let limit = process::getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(1 << 16);
    let current = limit.current.map(|current| current.max(wanted));
    let _ = process::setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}
