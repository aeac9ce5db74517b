//! One structure that drives many sleeps.

use std::cell::{Cell, RefCell};
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// How much time one tick stands for.
pub const TICK: Duration = Duration::from_millis(1);
/// How many slots a level has: one for each value of a hexadecimal digit.
pub const SLOTS: usize = 16;
/// How many levels the wheel has.
pub const LEVELS: usize = 3;

/// A waker to be called at a deadline.
#[derive(Debug)]
pub struct Timer {
    /// Tells it from every other timer in its wheel.
    pub id: u64,
    /// The tick at which it is due.
    pub deadline: u64,
    /// Whom to wake.
    pub waker: Waker,
}

/// Timers, filed by how soon they are due.
#[derive(Debug, Default)]
pub struct Wheel {
    /// The current tick.
    pub now: u64,
    /// The timers, as `slots[level][slot]`.
    pub slots: [[Vec<Timer>; SLOTS]; LEVELS],
}

/// The level and the slot for a timer. `deadline` is later than `now`.
pub fn place(now: u64, deadline: u64) -> (usize, usize) {
    let level = ((now ^ deadline).ilog(SLOTS as u64) as usize).min(LEVELS - 1);
    (level, slot_of(deadline, level))
}

/// How many ticks one slot of `level` spans.
fn width(level: usize) -> u64 {
    (SLOTS as u64).pow(level as u32)
}

/// The digit of `time` that `level` goes by.
fn slot_of(time: u64, level: usize) -> usize {
    (time / width(level) % SLOTS as u64) as usize
}

impl Wheel {
    /// Adds a timer whose deadline is later than `now`.
    pub fn insert(&mut self, timer: Timer) {
        let (level, slot) = place(self.now, timer.deadline);
        self.slots[level][slot].push(timer);
    }

    /// Takes out the timer with this id and deadline, if it is still there.
    pub fn remove(&mut self, id: u64, deadline: u64) -> Option<Timer> {
        if deadline <= self.now {
            return None;
        }
        let (level, slot) = place(self.now, deadline);
        let timers = &mut self.slots[level][slot];
        let index = timers.iter().position(|timer| timer.id == id)?;
        Some(timers.swap_remove(index))
    }

    /// Moves on by one tick, and returns the timers that are then due.
    pub fn tick(&mut self) -> Vec<Timer> {
        self.now += 1;
        let mut due = Vec::new();
        for level in 0..LEVELS {
            if !self.now.is_multiple_of(width(level)) {
                break;
            }
            // Emptied first: a timer with turns to go returns to this very slot.
            for timer in mem::take(&mut self.slots[level][slot_of(self.now, level)]) {
                if timer.deadline <= self.now {
                    due.push(timer);
                } else {
                    self.insert(timer);
                }
            }
        }
        due
    }
}

/// A clock that moves only when it is told to, and drives any number of sleeps.
#[derive(Debug, Default)]
pub struct Clock {
    /// Holds the time, and a timer for each sleep that is waiting.
    pub wheel: RefCell<Wheel>,
    last_id: Cell<u64>,
}

impl Clock {
    /// The current tick.
    pub fn now(&self) -> u64 {
        self.wheel.borrow().now
    }

    /// Moves on by `ticks`, and wakes each timer as it falls due.
    pub fn advance(&self, ticks: u64) {
        for _ in 0..ticks {
            // The borrow ends here, before any waker runs code that may need it.
            let due = self.wheel.borrow_mut().tick();
            for timer in due {
                timer.waker.wake();
            }
        }
    }

    /// Waits for at least `duration`, counted from this call.
    pub fn sleep(&self, duration: Duration) -> Sleep<'_> {
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        // A timer may be late, but never early.
        let ticks = duration.as_nanos().div_ceil(TICK.as_nanos());
        let deadline = self.now().saturating_add(ticks.try_into().unwrap_or(u64::MAX));
        Sleep { clock: self, id, deadline }
    }
}

/// The future of [`Clock::sleep`].
#[must_use = "futures do nothing unless you `.await` or poll them"]
pub struct Sleep<'a> {
    clock: &'a Clock,
    id: u64,
    deadline: u64,
}

impl Future for Sleep<'_> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let Self { clock, id, deadline } = *self;
        let mut wheel = clock.wheel.borrow_mut();
        if wheel.now >= deadline {
            return Poll::Ready(());
        }
        // An earlier poll may have left a timer, with a waker that is now stale.
        let stale = wheel.remove(id, deadline);
        wheel.insert(Timer { id, deadline, waker: context.waker().clone() });
        // The borrow ends first, for the same reason as in `drop`.
        drop(wheel);
        drop(stale);
        Poll::Pending
    }
}

impl Drop for Sleep<'_> {
    fn drop(&mut self) {
        // The waker may own a task with other sleeps in it, so it is dropped
        // only after the borrow has ended.
        let _timer = self.clock.wheel.borrow_mut().remove(self.id, self.deadline);
    }
}
