//! Wall-clock time, less any for which the grader itself was stopped.

use std::time::{Duration, Instant};

/// Loops that watch a process come round every few milliseconds.
const LONGEST_LAP: Duration = Duration::from_secs(2);

pub struct Stopwatch {
    lap_began: Instant,
    total: Duration,
    /// The grader was suspended or starved, and left the process unattended.
    pub was_away: bool,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { lap_began: Instant::now(), total: Duration::ZERO, was_away: false }
    }

    /// Call it once for each round of the loop. Gives the time so far.
    pub fn lap(&mut self) -> Duration {
        let lap = self.lap_began.elapsed();
        self.was_away |= lap > LONGEST_LAP;
        self.total += lap.min(LONGEST_LAP);
        self.restart_lap();
        self.total
    }

    /// Leaves out a wait that the grader chose.
    pub fn restart_lap(&mut self) {
        self.lap_began = Instant::now();
    }
}
