//! Keeping a run on one core. Only one thread runs at a time, and passing the turn to
//! another core takes far longer than most turns do.

use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use libc::cpu_set_t;

/// One run in this many starts on the core that the system chooses, and later runs follow it.
/// So two checks do not go on sharing one core while another is idle.
const RUNS_ON_A_CORE: usize = 32;

static RUNS: AtomicUsize = AtomicUsize::new(0);
static LAST_CORE: AtomicUsize = AtomicUsize::new(0);

/// Holds the director on the core of the last run, until it is dropped.
pub struct OnOneCore {
    allowed: cpu_set_t,
}

impl OnOneCore {
    pub fn for_a_run() -> Option<Self> {
        if RUNS.fetch_add(1, Relaxed).is_multiple_of(RUNS_ON_A_CORE) {
            return None;
        }
        let mut allowed = no_cores();
        // SAFETY: the call gets the set's true size.
        if unsafe { libc::sched_getaffinity(0, size_of_val(&allowed), &mut allowed) } != 0 {
            return None;
        }
        keep_to(LAST_CORE.load(Relaxed));
        Some(Self { allowed })
    }
}

impl Drop for OnOneCore {
    fn drop(&mut self) {
        allow(&self.allowed);
    }
}

/// For a scene's first thread. Those that it starts stay there too.
pub fn stay_on_this_core() {
    // SAFETY: it takes no arguments.
    if let Ok(here) = usize::try_from(unsafe { libc::sched_getcpu() }) {
        LAST_CORE.store(here, Relaxed);
        keep_to(here);
    }
}

fn keep_to(core: usize) {
    let mut cores = no_cores();
    if core < libc::CPU_SETSIZE as usize {
        // SAFETY: the number is one that fits.
        unsafe { libc::CPU_SET(core, &mut cores) };
        allow(&cores);
    }
}

/// Where the system refuses, a run is only slower.
fn allow(cores: &cpu_set_t) {
    // SAFETY: the call gets the set's true size.
    unsafe { libc::sched_setaffinity(0, size_of_val(cores), cores) };
}

fn no_cores() -> cpu_set_t {
    // SAFETY: all zeros is an empty set.
    unsafe { mem::zeroed() }
}
