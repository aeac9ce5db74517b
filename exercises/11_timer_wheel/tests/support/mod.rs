//! What the visible and hidden checks share.

use std::task::Waker;

use probe::note;
use timer_wheel::{Timer, Wheel};

pub fn timer(id: u64, deadline: u64) -> Timer {
    Timer { id, deadline, waker: Waker::noop().clone() }
}

pub fn wheel_at(now: u64) -> Wheel {
    note(format!("start a wheel at {now:#x}"));
    let mut wheel = Wheel::default();
    wheel.now += now;
    wheel
}

/// The id, level and slot of every timer, in order of id.
pub fn contents(wheel: &Wheel) -> Vec<(u64, usize, usize)> {
    let levels: &[[Vec<Timer>; 16]; 3] = &wheel.slots;
    let mut contents = Vec::new();
    for (level, slots) in levels.iter().enumerate() {
        for (slot, timers) in slots.iter().enumerate() {
            for timer in timers {
                contents.push((timer.id, level, slot));
            }
        }
    }
    contents.sort_unstable();
    contents
}
