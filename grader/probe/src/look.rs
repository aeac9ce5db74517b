//! What a check can see of its own threads, on any system: their CPU time and their steps.
//!
//! Neither tells a thread that sleeps from one that waits for a core. So before each look,
//! the looking thread competes for a core too, and notes how long that takes.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use probe_scheduler::tally;

use crate::lock;

/// The work with which a thread competes. It is longer than a busy machine lets it run at once.
const WORK: Duration = Duration::from_millis(4);
const PIECES_OF_WORK: u32 = 8;
/// More than this is a suspension, and not a crowd.
const LONGEST_DELAY: Duration = Duration::from_millis(500);

static ACCOUNT: Mutex<Account> =
    Mutex::new(Account { spent: Duration::ZERO, delay: Duration::ZERO });

struct Account {
    /// The CPU time that has gone on competing.
    spent: Duration,
    /// How long the work has lately had to wait for a core.
    delay: Duration,
}

/// What the other threads did during a nap.
pub(crate) struct Look {
    pub cpu: Duration,
    pub has_steps: bool,
}

/// Call it quietly, or it sees its own steps.
pub(crate) fn during(nap: Duration) -> Look {
    let (cpu, steps) = (ProcessTime::now(), tally::steps());
    thread::sleep(nap);
    Look { cpu: cpu.elapsed(), has_steps: tally::steps() != steps }
}

/// Lets every thread that wants a core have one, and gives how long such a thread has to wait.
pub(crate) fn compete() -> Duration {
    let (start, cpu) = (Instant::now(), ThreadTime::now());
    for _ in 0..PIECES_OF_WORK {
        let piece = Instant::now();
        while piece.elapsed() < WORK / PIECES_OF_WORK {}
        thread::yield_now();
    }
    let delay = start.elapsed().saturating_sub(WORK).min(LONGEST_DELAY);
    let mut account = lock(&ACCOUNT);
    account.spent += cpu.elapsed();
    // One lucky try does not show that the crowd has gone.
    account.delay = delay.max(account.delay * 3 / 4);
    account.delay
}

/// How many times longer work takes, where a thread has to wait `delay` for a core.
pub(crate) fn slowdown(delay: Duration) -> f64 {
    1.0 + delay.div_duration_f64(WORK)
}

/// The CPU time of the process, less what went on competing.
pub(crate) fn cpu_time() -> Duration {
    let spent = lock(&ACCOUNT).spent;
    ProcessTime::now().as_duration().saturating_sub(spent)
}
