//! How an answer's cost grows, in CPU time, which other processes do not add to.

use std::iter::zip;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cpu_time::ThreadTime;

use crate::lock;

/// Room for cache misses and for a logarithm. Quadratic work is far beyond it.
const SLACK: u32 = 3;

/// What cache misses and page faults can add for each item, however little a phase does.
const COLD_MEMORY: Duration = Duration::from_micros(2);

/// Some systems count CPU time in ticks that are longer than a small run.
const SHORTEST_MEASUREMENT: Duration = Duration::from_millis(2);

/// Whether `work(large)` costs about as much for each item as `work(small)`.
/// Only the calling thread is measured, and one good try in three is enough.
#[must_use]
pub fn grows_linearly(small: u32, large: u32, work: &dyn Fn(u32)) -> bool {
    each_phase_grows_linearly(small, large, &|items, _| work(items))
}

/// Like [`grows_linearly`], and each phase must also keep pace by itself. A step that
/// shifts memory is so quick that the cost of the other phases can hide it.
///
/// Every run must have the same phases, and each must do something for every item.
#[must_use]
pub fn each_phase_grows_linearly(small: u32, large: u32, work: &dyn Fn(u32, &Phases)) -> bool {
    let total = |phases: &[Duration]| phases.iter().sum::<Duration>();
    let keeps_pace =
        |(&few, &many): (&Duration, &Duration)| many <= few * SLACK || many <= few + COLD_MEMORY;
    (0..3).any(|_| {
        let (few, many) = (costs_per_item(small, work), costs_per_item(large, work));
        total(&many) <= total(&few) * SLACK && zip(&few, &many).all(keeps_pace)
    })
}

/// Divides one run of the work into phases. Clones divide the same run.
#[derive(Clone, Default)]
pub struct Phases(Arc<Mutex<Vec<Duration>>>);

impl Phases {
    /// Ends one phase, and begins the next. Call it on the thread that is measured.
    pub fn next(&self) {
        lock(&self.0).push(ThreadTime::now().as_duration());
    }
}

fn costs_per_item(items: u32, work: &dyn Fn(u32, &Phases)) -> Vec<Duration> {
    let (mut totals, mut runs) = (Vec::new(), 0);
    while runs == 0 || totals.iter().any(|&total| total < SHORTEST_MEASUREMENT) {
        let phases = Phases::default();
        phases.next();
        work(items, &phases);
        phases.next();
        let boundaries = lock(&phases.0);
        totals.resize(boundaries.len() - 1, Duration::ZERO);
        for (total, phase) in zip(&mut totals, boundaries.windows(2)) {
            *total += phase[1].abs_diff(phase[0]);
        }
        runs += 1;
    }
    totals.into_iter().map(|total| total / runs / items).collect()
}
