//! What an answer may use, and so what the machine must have to give.

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub const MIB: u64 = 1 << 20;

/// What a check may use. Its time limit is its own.
pub const CHECK_MEMORY: u64 = 512 * MIB;
pub const CHECK_THREADS: usize = 256;
/// The kernel counts each thread's whole stack, used or not.
pub const THREAD_STACK: u64 = 4 * MIB;
pub const CHECK_ADDRESS_SPACE: u64 = CHECK_MEMORY + CHECK_THREADS as u64 * THREAD_STACK;
pub const CHECK_DISK: u64 = 64 * MIB;
pub const CHECK_FILES: usize = 1000;
pub const CHECK_OPEN_FILES: u64 = 4096;
/// What one run of the compiler may use.
pub const BUILD_CPU: Duration = Duration::from_secs(20);
pub const BUILD_MEMORY: u64 = 2048 * MIB;
pub const BUILD_FILE: u64 = 256 * MIB;
/// What either may print.
pub const OUTPUT: usize = 16 * MIB as usize;

/// A limit that an answer has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Limit {
    Cpu,
    Asleep,
    /// The one limit that a busy machine can cause.
    Wall,
    Memory,
    Threads,
    Disk,
    Output,
}

impl Limit {
    pub fn is_on_time(self) -> bool {
        matches!(self, Self::Cpu | Self::Asleep | Self::Wall)
    }
}

/// Something that the system can refuse a process. That is the answer's doing
/// only if the machine has as much of it to give as the limits promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    OpenFiles,
    Threads,
    Memory,
    Disk,
    FileSize,
}

impl Resource {
    /// What `text`, in the words of the system or of `std`, says has run out.
    pub fn lacking_in(text: &str) -> Option<Self> {
        const SIGNS: &[(&str, Resource)] = &[
            ("Too many open files", Resource::OpenFiles),
            ("No file descriptors available", Resource::OpenFiles),
            ("failed to spawn thread", Resource::Threads),
            ("Resource temporarily unavailable", Resource::Threads),
            ("memory allocation of", Resource::Memory),
            ("ut of memory", Resource::Memory),
            ("Cannot allocate memory", Resource::Memory),
            ("failed to map segment", Resource::Memory),
            ("No buffer space", Resource::Memory),
            ("No space left", Resource::Disk),
            ("uota exceeded", Resource::Disk),
            ("Input/output error", Resource::Disk),
            ("Read-only file system", Resource::Disk),
            ("File too large", Resource::FileSize),
            ("File size limit exceeded", Resource::FileSize),
            ("SIGXFSZ", Resource::FileSize),
            // As Windows says them.
            ("Not enough memory resources", Resource::Memory),
            ("The paging file is too small", Resource::Memory),
            ("lacked sufficient buffer space", Resource::Memory),
            ("not enough space on the disk", Resource::Disk),
        ];
        SIGNS.iter().find(|(sign, _)| text.contains(sign)).map(|&(_, resource)| resource)
    }
}
