//! Waiting for the other threads to settle, where nobody can see their states.
//!
//! Only CPU time shows a spin, and only steps show a timer, so a busy machine causes neither.

use std::sync::Mutex;
use std::time::Duration;

use crate::race::set_up::Wait;
use crate::{lock, look, race, timekeeper};

/// Two ticks, on a system that counts CPU time in ticks of 16 ms.
const NAP: Duration = Duration::from_millis(32);
/// Threads that have used this much CPU time without sleeping are spinning.
const SPIN: Duration = Duration::from_millis(250);
/// Threads that stir in this many naps, and do little else, are on a timer.
const STIRS: usize = 3;

/// A timer shows if it fires within such a watch.
pub(crate) const SHORT_WATCH: Duration = Duration::from_millis(120);
pub(crate) const LONG_WATCH: Duration = Duration::from_millis(1200);

static NAPPED: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// `false` if some thread spins instead.
pub(crate) fn until_asleep() -> bool {
    timekeeper::excused(|| {
        let of_a_set_up = Wait::begin();
        if of_a_set_up.is_some_and(Wait::ends_as_before) {
            return true;
        }
        let (start, mut stirs) = (look::cpu_time(), 0);
        while look::cpu_time().saturating_sub(start) < SPIN {
            let was_held_up = race::is_a_thread_held_up();
            let seen = nap(NAP);
            if was_held_up || race::is_a_thread_held_up() || seen.cpu > NAP / 8 {
                stirs = 0;
                continue;
            }
            stirs += 1;
            let is_still = !seen.has_steps && seen.cpu < NAP / 32;
            if let Some(wait) = of_a_set_up.filter(|_| is_still) {
                wait.has_ended();
            }
            if is_still || stirs == STIRS {
                return true;
            }
        }
        false
    })
}

/// `false` if the threads keep stirring before they have been still for `watch`.
pub(crate) fn until_idle(watch: Duration) -> bool {
    let (mut still_for, mut stirs) = (Duration::ZERO, 0);
    let mut is_asleep = until_asleep();
    while is_asleep && still_for < watch {
        still_for += SHORT_WATCH;
        if timekeeper::excused(|| nap(SHORT_WATCH)).has_steps {
            (still_for, stirs) = (Duration::ZERO, stirs + 1);
            is_asleep = stirs < STIRS && until_asleep();
        }
    }
    is_asleep
}

/// How long all naps so far would have taken on an idle machine.
pub(crate) fn napped() -> Duration {
    *lock(&NAPPED)
}

fn nap(length: Duration) -> look::Look {
    *lock(&NAPPED) += length;
    look::during(length + look::compete() * 2)
}
