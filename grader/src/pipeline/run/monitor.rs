//! Deciding, from samples of a check's process, that it is stuck or has settled.
//!
//! Time that a thread spends waiting for a core counts for nothing here, which
//! is why a busy machine changes no verdict.

use std::time::{Duration, Instant};

use crate::limits::{CHECK_MEMORY, CHECK_THREADS, Limit};
use crate::sandbox::{Asleep, Sample};

/// How often a running check is sampled.
pub const TICK: Duration = Duration::from_millis(10);

/// Threads that have used this much CPU time without sleeping are spinning.
const SPIN: Duration = Duration::from_millis(250);
/// How long a thread that waits with a timeout must stay put to count as idle.
const IDLE_WATCH: Duration = Duration::from_millis(1100);
/// How many times it may stir in that time.
const STIRS_ALLOWED: u64 = 2;

/// The kernel's own timers can hold back a loopback packet, for 200 ms at most.
const SOCKET_SILENCE: Duration = Duration::from_millis(600);

pub struct Monitor {
    time_limit: Duration,
    asleep_for: Duration,
    /// How long no thread at all has run.
    still_for: Duration,
    /// Samples in which every thread slept, less those in which one wanted a core.
    sleep_balance: i64,
    previous: Option<Asleep>,
    sampled_at: Instant,
    wait: Option<Wait>,
}

/// A check that is waiting for its other threads to settle.
struct Wait {
    until: Until,
    began: Instant,
    cpu_at_start: Option<Duration>,
    /// When the threads were first all asleep, and how often they had slept by then.
    settled: Option<(Instant, u64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    Asleep,
    Idle,
}

#[derive(Debug, PartialEq)]
pub enum Sighting {
    /// Every thread waits, with no timeout, for what only another could do.
    Deadlock,
    Over(Limit),
    /// The reply to the check's request.
    Settled(bool),
}

impl Monitor {
    pub fn new(time_limit: Duration) -> Self {
        let sampled_at = Instant::now();
        Self {
            time_limit,
            asleep_for: Duration::ZERO,
            still_for: Duration::ZERO,
            sleep_balance: 0,
            previous: None,
            sampled_at,
            wait: None,
        }
    }

    pub fn begin_wait(&mut self, until: Until) {
        let began = Instant::now();
        self.wait = Some(Wait { until, began, cpu_at_start: None, settled: None });
    }

    /// The time since the last sample went on serving the check, not on its sleep.
    pub fn served_a_request(&mut self) {
        self.previous = None;
    }

    /// If not, and it has used little CPU time, then it has been waiting for a core.
    pub fn mostly_slept(&self) -> bool {
        self.sleep_balance > 0
    }

    pub fn until_next_sample(&self) -> Duration {
        let interval = match &self.wait {
            None => TICK,
            // A second look at once, or a thread on a quick timer would always run in between.
            Some(Wait { settled: None, .. }) if self.previous.is_some() => TICK / 100,
            // Threads usually settle at once, so look soon and then less often.
            Some(wait) => (wait.began.elapsed() / 4).clamp(TICK / 100, TICK),
        };
        interval.saturating_sub(self.sampled_at.elapsed())
    }

    pub fn observe(&mut self, sample: Option<Sample>) -> Option<Sighting> {
        // A sample that comes late speaks only for the moment.
        let interval = self.sampled_at.elapsed().min(TICK * 2);
        self.sampled_at = Instant::now();
        let sample = sample?;
        self.sleep_balance += if sample.asleep.is_some() { 1 } else { -1 };
        let previous = std::mem::replace(&mut self.previous, sample.asleep.clone());
        let steady = sample.asleep.as_ref().filter(|&now| previous.as_ref() == Some(now));

        if sample.asleep.is_some() && previous.is_some() && self.wait.is_none() {
            self.asleep_for += interval;
        }
        self.still_for = steady.map_or(Duration::ZERO, |_| self.still_for + interval);
        let limits = [
            (Limit::Memory, sample.memory > CHECK_MEMORY),
            (Limit::Threads, sample.threads > CHECK_THREADS),
            (Limit::Cpu, sample.cpu > self.time_limit),
            (Limit::Asleep, self.asleep_for > self.time_limit),
        ];
        if let Some((limit, _)) = limits.into_iter().find(|&(_, over)| over) {
            return Some(Sighting::Over(limit));
        }
        let Some(wait) = &mut self.wait else {
            let silent = self.still_for > SOCKET_SILENCE;
            let dead = steady.is_some_and(|now| now.timed == 0 && (now.on_sockets == 0 || silent));
            return dead.then_some(Sighting::Deadlock);
        };
        let settled = wait.observe(sample.cpu, sample.asleep.as_ref(), steady.is_some())?;
        self.wait = None;
        self.previous = None;
        Some(Sighting::Settled(settled))
    }
}

impl Wait {
    /// `steady` says that no thread has run since the sample before `asleep`.
    fn observe(&mut self, cpu: Duration, asleep: Option<&Asleep>, steady: bool) -> Option<bool> {
        if cpu > *self.cpu_at_start.get_or_insert(cpu) + SPIN {
            return Some(false);
        }
        let asleep = asleep?;
        // The thread that asked is always in a timed wait.
        if steady && (self.until == Until::Asleep || asleep.timed <= 1) {
            return Some(true);
        }
        let switches: u64 = asleep.switches.iter().map(|&(_, count)| count).sum();
        match self.settled {
            // Nothing but a timer can have woken a thread since.
            Some((_, then)) if switches.abs_diff(then) > STIRS_ALLOWED => return Some(false),
            Some((since, _)) => return (since.elapsed() > IDLE_WATCH).then_some(true),
            None => self.settled = steady.then(|| (Instant::now(), switches)),
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The reply to `until_idle` where a thread in a timed wait has slept this
    /// often at each sample.
    fn reply(switches: impl IntoIterator<Item = u64>) -> Option<Sighting> {
        let mut monitor = Monitor::new(Duration::from_secs(2));
        monitor.begin_wait(Until::Idle);
        switches.into_iter().find_map(|count| {
            let asleep = Some(Asleep { switches: vec![(1, count)], timed: 2, on_sockets: 0 });
            monitor.observe(Some(Sample { cpu: Duration::ZERO, memory: 0, threads: 3, asleep }))
        })
    }

    #[test]
    fn a_timer_that_fires_between_any_two_samples_is_not_idle() {
        assert_eq!(reply([1, 1, 2, 3, 4]), Some(Sighting::Settled(false)));
    }

    #[test]
    fn threads_may_take_a_while_to_settle() {
        assert_eq!(reply([1, 5, 9, 20, 20, 20]), None);
    }
}
