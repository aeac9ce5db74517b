//! Asking the machine itself whether it lacked what an answer seems to have been refused.
//!
//! An answer can print any excuse, so a low limit explains a failure only if the check was
//! seen to come near that limit.

use std::path::Path;
use std::sync::RwLock;
use std::{io, thread};

use crate::fault::Fault;
use crate::limits::{
    BUILD_MEMORY, CHECK_ADDRESS_SPACE, CHECK_DISK, CHECK_MEMORY, CHECK_OPEN_FILES, CHECK_THREADS,
    MIB, Resource, THREAD_STACK,
};
use crate::sandbox::Ceilings;

/// What was seen of a check's use of the machine, apart from what it said.
#[derive(Default)]
pub struct Usage {
    /// The kit was refused a file or a thread as the check ended.
    pub kit_was_refused: bool,
    /// It may have had this many files open at once.
    pub open_files: u64,
    /// The most at any look.
    pub threads: usize,
    pub crashed: bool,
    /// The size of the allocation that it says it crashed at.
    pub fatal_allocation: Option<u64>,
}

/// Fails if a check lacked `resource` because the machine has less than the limits promise.
/// Any files go in `folder`.
pub fn for_a_check(
    ceilings: &Ceilings,
    resource: Resource,
    usage: &Usage,
    folder: &Path,
) -> Result<(), Fault> {
    let (promised, trial) = match resource {
        Resource::OpenFiles => {
            (format!("{CHECK_OPEN_FILES} open files"), try_files(ceilings.open_files, usage))
        }
        Resource::Threads => (format!("{CHECK_THREADS} threads"), try_threads(ceilings, usage)),
        Resource::Memory => {
            let trial = match usage.fatal_allocation {
                Some(bytes) if bytes > CHECK_MEMORY => Ok(()),
                _ if usage.crashed => try_memory(ceilings, CHECK_ADDRESS_SPACE, CHECK_MEMORY),
                _ => try_memory(ceilings, CHECK_MEMORY, CHECK_MEMORY),
            };
            (format!("{} MiB of memory", CHECK_MEMORY / MIB), trial)
        }
        Resource::Disk => (format!("{} MiB of disk", CHECK_DISK / MIB), try_disk(folder)),
        // The kernel ends a check at that limit, so this can only be talk.
        Resource::FileSize => return Ok(()),
    };
    trial.map_err(|cause| Fault::Shortage { process: "a check", promised, cause })
}

/// Fails if a compiler that ran out of memory had less than is promised.
pub fn for_a_compiler(ceilings: &Ceilings, fatal_allocation: Option<u64>) -> Result<(), Fault> {
    if fatal_allocation > Some(BUILD_MEMORY) {
        return Ok(());
    }
    let promised = format!("{} MiB of memory", BUILD_MEMORY / MIB);
    try_memory(ceilings, BUILD_MEMORY, BUILD_MEMORY).map_err(|cause| Fault::Shortage {
        process: "the compiler",
        promised,
        cause,
    })
}

/// The size in the last words of a Rust program that was refused memory.
pub fn fatal_allocation_in(output: &str) -> Option<u64> {
    output.rsplit_once("memory allocation of ")?.1.split_once(" bytes failed")?.0.parse().ok()
}

fn try_files(ceiling: Option<u64>, usage: &Usage) -> io::Result<()> {
    let was_reached = |most| usage.kit_was_refused || usage.open_files >= most;
    match ceiling.filter(|&most| most < CHECK_OPEN_FILES && was_reached(most)) {
        Some(most) => Err(io::Error::other(format!("the limit is {most}; raise `ulimit -Hn`"))),
        // The whole system may be out of them.
        None => (0..8).map(|_| io::pipe()).collect::<io::Result<Vec<_>>>().map(drop),
    }
}

fn try_threads(ceilings: &Ceilings, usage: &Usage) -> io::Result<()> {
    // Looks miss the peak, so a check counts as near a limit from half of it.
    let wanted = if usage.kit_was_refused { CHECK_THREADS } else { usage.threads * 2 + 8 };
    let wanted = wanted.min(CHECK_THREADS);
    // Running out of address space could abort the grader, so that is not tried.
    require_address_space(ceilings, wanted as u64 * THREAD_STACK)?;
    let gate = RwLock::new(());
    let started = thread::scope(|scope| {
        let _closed = gate.write();
        let wait = || drop(gate.read());
        (0..wanted).try_for_each(|_| thread::Builder::new().spawn_scoped(scope, wait).map(drop))
    });
    started.map_err(|error| io::Error::other(format!("{error}; see `ulimit -u` and `pids.max`")))
}

/// The memory is never touched, so this costs none.
fn try_memory(ceilings: &Ceilings, address_space: u64, bytes: u64) -> io::Result<()> {
    require_address_space(ceilings, address_space)?;
    let mut memory = Vec::<u8>::new();
    memory.try_reserve(bytes as usize).map_err(|_| io::Error::other("the system refuses it"))?;
    std::hint::black_box(memory);
    Ok(())
}

fn require_address_space(ceilings: &Ceilings, bytes: u64) -> io::Result<()> {
    let Some(most) = ceilings.address_space.filter(|&most| most < bytes) else { return Ok(()) };
    let most = most / MIB;
    Err(io::Error::other(format!(
        "a process may reserve only {most} MiB; raise `ulimit -v` or `-d`"
    )))
}

/// Free space says nothing of a quota, so this writes.
fn try_disk(folder: &Path) -> io::Result<()> {
    let (trial, contents) = (tempfile::tempdir_in(folder)?, vec![1; MIB as usize]);
    (0..CHECK_DISK / MIB)
        .try_for_each(|name| std::fs::write(trial.path().join(name.to_string()), &contents))
}
