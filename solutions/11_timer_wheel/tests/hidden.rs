//! The hidden checks. Most compare the answer with a plain list of deadlines.

use std::panic::catch_unwind;
use std::time::Duration;

use probe::model::{self, Mismatch, Rng};
use probe::{Task, check, if_stuck, note, race, require};
use timer_wheel::{Clock, Timer, Wheel};

use crate::visible::support::{contents, timer, wheel_at};

const TICK: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Sets `now`, if nothing has been added yet.
    StartAt(u64),
    /// Adds a timer or a sleep that is due in this many ticks.
    Add(u64),
    /// Cancels the one that was added in this place, counted from 0.
    Cancel(usize),
    /// Polls that sleep with a new waker.
    Poll(usize),
    Advance(u64),
}

impl model::Step for Step {
    fn simpler(&self) -> Vec<Self> {
        let smaller = |number: u64, step: fn(u64) -> Self| {
            let candidates = [1, 16, 256, 4096, number % 4096, number / 2, number & !0xF];
            candidates.into_iter().filter(|n| (1..number).contains(n)).map(step).collect()
        };
        match *self {
            Self::StartAt(now) => smaller(now, Self::StartAt),
            Self::Add(ticks) => smaller(ticks, Self::Add),
            Self::Advance(ticks) => smaller(ticks, Self::Advance),
            Self::Cancel(index) => (0..index).map(Self::Cancel).collect(),
            Self::Poll(index) => (0..index).map(Self::Poll).collect(),
        }
    }
}

/// Deadlines cluster around the spans of the levels, and on slot boundaries.
fn schedule(rng: &mut Rng, spans: &[u64], extras: &[fn(usize) -> Step]) -> Vec<Step> {
    let mut now = [0, 0x100, 0x1000, 1 << 32][rng.usize(..4)] + 0x1000 - rng.u64(..300);
    let mut steps = vec![Step::StartAt(now)];
    let mut deadlines = Vec::new();
    for _ in 0..24 {
        let span = spans[rng.usize(..spans.len())];
        let ticks = match rng.u8(..4) {
            0 => span + rng.u64(..3) - 1,
            1 => span - now % span,
            2 if !deadlines.is_empty() => {
                u64::saturating_sub(deadlines[rng.usize(..deadlines.len())], now)
            }
            _ => rng.u64(..=span),
        };
        let ticks = ticks.max(1);
        steps.push(match rng.u8(..8) {
            0 | 1 if ticks < 300 => {
                now += ticks;
                Step::Advance(ticks)
            }
            2..=4 if !deadlines.is_empty() && !extras.is_empty() => {
                extras[rng.usize(..extras.len())](rng.usize(..deadlines.len()))
            }
            _ => {
                deadlines.push(now + ticks);
                Step::Add(ticks)
            }
        });
    }
    steps
}

fn differ(diagnosis: &'static str, detail: String) -> Result<(), Mismatch> {
    Err(Mismatch { diagnosis, detail })
}

/// A wheel beside its model: the deadline of each id, and the ids still waiting.
struct Wheels {
    wheel: Wheel,
    now: u64,
    deadlines: Vec<u64>,
    waiting: Vec<u64>,
}

impl Wheels {
    fn run(steps: &[Step]) -> Result<(), Mismatch> {
        let panicked = "The wheel panicked. A deadline may equal `now` or be behind it in \
                        `remove`, and may equal it when a coarse slot comes up. Does such a \
                        deadline reach `place`?";
        catch_unwind(|| Self::replay(steps)).unwrap_or_else(|_| differ(panicked, String::new()))
    }

    fn replay(steps: &[Step]) -> Result<(), Mismatch> {
        let mut both =
            Self { wheel: wheel_at(0), now: 0, deadlines: Vec::new(), waiting: Vec::new() };
        for &step in steps {
            match step {
                Step::StartAt(now) if both.deadlines.is_empty() => {
                    (both.wheel, both.now) = (wheel_at(now), now)
                }
                Step::Add(ticks) => both.insert(both.now + ticks)?,
                Step::Cancel(index) if index < both.deadlines.len() => both.remove(index as u64)?,
                Step::Advance(ticks) => both.advance_to(both.now + ticks)?,
                _ => {}
            }
        }
        both.advance_to(both.deadlines.iter().copied().max().unwrap_or(0))
    }

    fn insert(&mut self, deadline: u64) -> Result<(), Mismatch> {
        let id = self.deadlines.len() as u64;
        self.deadlines.push(deadline);
        self.waiting.push(id);
        note(format!("insert timer {id}, due at {deadline:#x}"));
        self.wheel.insert(timer(id, deadline));
        self.compare_slots(
            "After `insert`, a timer is not in the slot that the lesson gives for it. Does it ask \
             `place`, with the current `now`?",
        )
    }

    fn remove(&mut self, id: u64) -> Result<(), Mismatch> {
        let expected = self.waiting.contains(&id).then_some(id);
        self.waiting.retain(|&other| other != id);
        note(format!("remove timer {id}"));
        let removed: Option<Timer> = self.wheel.remove(id, self.deadlines[id as usize]);
        let removed = removed.map(|timer| timer.id);
        if removed != expected {
            return differ(
                "`remove` should return the timer with that id if it is still waiting, and \
                 otherwise `None`. Several timers may share a deadline. Do you search the slot \
                 that `place` gives, by id?",
                format!("removing timer {id} gave {removed:?}"),
            );
        }
        self.compare_slots(
            "`remove` should take out that one timer, and leave the others in their slots. Does \
             it empty the slot, or only copy the timer?",
        )
    }

    fn advance_to(&mut self, end: u64) -> Result<(), Mismatch> {
        while self.now < end {
            let deadlines = self.waiting.iter().map(|&id| self.deadlines[id as usize]);
            let stop = deadlines.fold(end, u64::min);
            note(format!("tick on to {stop:#x}"));
            while self.now < stop {
                self.now += 1;
                for timer in self.wheel.tick() {
                    self.fire(timer)?;
                }
            }
            if let Some(id) = self.waiting.iter().find(|&&id| self.deadlines[id as usize] == stop) {
                return differ(
                    "A timer did not fire on its tick. When a coarse slot comes up, place each \
                     timer again by its own deadline, and fire one that is due on that very tick.",
                    format!("timer {id} was due at {stop:#x}"),
                );
            }
            self.compare_slots(
                "After a tick, a timer is lost or in the wrong slot. When a coarse slot comes \
                 up, place each timer again by its own deadline.",
            )?;
        }
        Ok(())
    }

    fn fire(&mut self, Timer { id, deadline, .. }: Timer) -> Result<(), Mismatch> {
        note(format!("`tick` returns timer {id} at {:#x}", self.now));
        let detail = format!("timer {id}, due at {deadline:#x}, fired at {:#x}", self.now);
        if !self.waiting.contains(&id) {
            return differ(
                "A timer fired twice, or after it had been removed. Is a timer that fires also \
                 put back, or left in its slot?",
                detail,
            );
        }
        if self.deadlines[id as usize] != self.now {
            return differ(
                "A timer fired early. Two deadlines can share a slot, even whole turns apart, so \
                 compare each timer's own deadline with `now` before it fires.",
                detail,
            );
        }
        self.waiting.retain(|&other| other != id);
        Ok(())
    }

    fn compare_slots(&self, diagnosis: &'static str) -> Result<(), Mismatch> {
        let mut expected = Vec::new();
        for &id in &self.waiting {
            let deadline = self.deadlines[id as usize];
            let level = ((self.now ^ deadline).ilog2() as usize / 4).min(2);
            expected.push((id, level, (deadline >> (4 * level)) as usize % 16));
        }
        let (now, found) = (self.now, contents(&self.wheel));
        if found == expected {
            return Ok(());
        }
        differ(
            diagnosis,
            format!("at {now:#x}, (id, level, slot) should be {expected:?}, and is {found:?}"),
        )
    }
}

#[check(stage = 2, points = 3, seconds = 5)]
fn timers_fire_on_their_tick() {
    model::compare(1, &|_| vec![Step::Add(0x10), Step::Add(0x100)], &Wheels::run);
    model::compare(80, &|rng| schedule(rng, &[1, 16, 256], &[]), &Wheels::run);
}

#[check(stage = 2, points = 2, seconds = 5)]
fn timers_beyond_the_wheel_wait_their_turns() {
    if_stuck(
        "A timer was more than a whole turn away, and a call never returned. Such a timer returns \
         to the same slot: does `tick` empty the slot first?",
    );
    model::compare(
        1,
        &|_| vec![Step::StartAt(0x1FE), Step::Add(0xA9), Step::Add(0x10A9)],
        &Wheels::run,
    );
    model::compare(10, &|rng| schedule(rng, &[256, 4096, 8192], &[]), &Wheels::run);
}

/// Timers are planted where they do not belong, so only a search can find them.
#[check(stage = 2, points = 1)]
fn a_tick_looks_only_in_the_slots_that_come_up() {
    for now in [0x234, 0x230, 0x200] {
        let mut wheel = wheel_at(now - 1);
        for level in 0..3 {
            for slot in 0..16 {
                if now % (1 << (4 * level)) != 0 || (now >> (4 * level)) % 16 != slot {
                    wheel.slots[level][slot as usize].push(timer(level as u64 * 16 + slot, now));
                }
            }
        }
        note("plant a timer in each slot that does not come up, and tick");
        let before = contents(&wheel);
        require!(
            wheel.tick().is_empty() && contents(&wheel) == before,
            "`tick` went through a slot that had not come up. A search of every timer is what the \
             wheel is there to avoid. Does it look at a coarse slot only when all the lower \
             digits of `now` are zero?"
        );
    }
    let mut wheel = wheel_at(0);
    wheel.insert(timer(1, 1));
    note("insert timer 1, swap it for timer 2 in its slot, and tick");
    wheel.slots[0][1].clear();
    wheel.slots[0][1].push(timer(2, 1));
    let due: Vec<Timer> = wheel.tick();
    require!(
        due.len() == 1 && due[0].id == 2,
        "`tick` did not go by what was in the slot. The slots must be the wheel's only record. Do \
         you keep a second list or map of the timers?"
    );
}

#[check(stage = 3, points = 1, seconds = 5)]
fn removed_timers_never_fire() {
    model::compare(1, &|_| vec![Step::Add(1), Step::Advance(1), Step::Cancel(0)], &Wheels::run);
    model::compare(80, &|rng| schedule(rng, &[1, 16, 256], &[Step::Cancel]), &Wheels::run);
    model::compare(10, &|rng| schedule(rng, &[256, 4096, 8192], &[Step::Cancel]), &Wheels::run);
}

#[check(stage = 4, points = 1)]
fn durations_round_up_to_whole_ticks() {
    let clock = Clock::default();
    clock.advance(5);
    note("at tick 5, make a sleep of 3 ticks");
    require!(
        Task::new("sleep", clock.sleep(Duration::from_millis(3))).poll().is_pending(),
        "A sleep of 3 ticks was made at tick 5, and was ready at once. Is its deadline `now` plus \
         the ticks?"
    );

    let plain = [(0, 0), (1, 1), (1_000_000, 1), (1_000_001, 2), (1_000_400_000, 1_001)];
    // As floats, these come out a hair too large: one times 1000, the other over 0.001.
    let inexact = [(2_007_000_000, 2_007), (4_001_000_000, 4_001)];
    for (nanos, ticks) in plain.into_iter().chain(inexact) {
        let clock = Clock::default();
        clock.advance(5);
        note(format!("at tick 5, make a sleep of {nanos} ns"));
        let mut task = Task::new("sleep", clock.sleep(Duration::from_nanos(nanos)));
        if ticks > 0 {
            note(format!("advance to {}", 4 + ticks));
            clock.advance(ticks - 1);
            require!(
                task.poll().is_pending(),
                "A sleep ended early. A timer may be late but never early: do you round up, \
                 without cutting the duration to milliseconds first?",
                "{nanos} ns is {ticks} ticks"
            );
            note(format!("advance to {}", 5 + ticks));
            clock.advance(1);
        }
        require!(
            task.poll().is_ready(),
            "A sleep ended late. Do you count from the call to `sleep`, and add a tick only for a \
             part of one? Use integers, since a float can invent such a part.",
            "{nanos} ns is {ticks} ticks"
        );
    }
}

#[check(stage = 4, points = 1)]
fn an_endless_sleep_does_not_wrap_round() {
    // The first is a whole multiple of 2^64 ticks, which a cast turns into zero.
    for duration in [Duration::from_secs(1 << 61), Duration::MAX, Duration::from_millis(u64::MAX)] {
        let clock = Clock::default();
        clock.advance(5);
        note(format!("at tick 5, make a sleep of {duration:?}"));
        let mut task = Task::new("sleep", clock.sleep(duration));
        let pending = task.poll().is_pending();
        require!(
            pending
                && clock.wheel.borrow().slots[2][0xF]
                    .iter()
                    .any(|timer| timer.deadline == u64::MAX),
            "A deadline too large for a `u64` should become `u64::MAX`. Is there a sum that \
             overflows, or an `as`? Such a cast wraps round."
        );
    }
    // Too many nanoseconds for a `u64`, but not too many ticks.
    let clock = Clock::default();
    note("at tick 0, make a sleep of 2^60 + 1 ticks");
    let mut task = Task::new("sleep", clock.sleep(Duration::from_millis((1 << 60) + 1)));
    let pending = task.poll().is_pending();
    require!(
        pending
            && clock.wheel.borrow().slots[2][0].iter().any(|timer| timer.deadline == (1 << 60) + 1),
        "A distant deadline that fits in a `u64` should be exact. Divide in `u128`, and only then \
         narrow the result."
    );
}

struct Sleeper<'a> {
    deadline: u64,
    /// `None` once it has finished or been dropped.
    task: Option<Task<'a, ()>>,
}

impl Sleeper<'_> {
    fn poll(&mut self, now: u64) -> Result<(), Mismatch> {
        let Some(task) = &mut self.task else { return Ok(()) };
        let ready = task.poll_with_new_waker().is_ready();
        if ready {
            self.task = None;
        }
        let diagnosis = match (ready, now >= self.deadline) {
            (true, false) => {
                "A sleep was ready before its deadline. Look at the clock on every poll."
            }
            (false, true) => {
                "A sleep was pending though `now` had reached its deadline, which counts from the \
                 call to `sleep`. Is it ready when `now` equals the deadline, and after?"
            }
            _ => return Ok(()),
        };
        differ(diagnosis, format!("it was due at {:#x}, and polled at {now:#x}", self.deadline))
    }
}

fn run_sleeps(steps: &[Step]) -> Result<(), Mismatch> {
    let clock = Clock::default();
    let mut sleepers: Vec<Sleeper<'_>> = Vec::new();
    for &step in steps {
        note(match step {
            Step::StartAt(now) => format!("start at {now:#x}"),
            Step::Add(ticks) => format!("make a sleep of {ticks} ticks"),
            Step::Cancel(index) => format!("drop sleep {index}"),
            Step::Poll(index) => format!("poll sleep {index}"),
            Step::Advance(ticks) => format!("advance by {ticks}"),
        });
        let now = clock.now();
        match step {
            Step::StartAt(now) if sleepers.is_empty() => clock.wheel.borrow_mut().now = now,
            Step::Add(ticks) => {
                let task = Task::new(
                    &format!("sleep {}", sleepers.len()),
                    clock.sleep(TICK * ticks as u32),
                );
                let mut sleeper = Sleeper { deadline: now + ticks, task: Some(task) };
                sleeper.poll(now)?;
                sleepers.push(sleeper);
            }
            Step::Poll(index) if index < sleepers.len() => sleepers[index].poll(now)?,
            Step::Cancel(index) if index < sleepers.len() => sleepers[index].task = None,
            Step::Advance(ticks) => clock.advance(ticks),
            _ => {}
        }
        compare_sleeps(&clock, &sleepers)?;
    }
    sleepers.sort_by_key(|sleeper| sleeper.deadline);
    for index in 0..sleepers.len() {
        for stop in [sleepers[index].deadline - 1, sleepers[index].deadline] {
            note(format!("advance to {:#x}", stop.max(clock.now())));
            clock.advance(stop.saturating_sub(clock.now()));
            compare_sleeps(&clock, &sleepers)?;
        }
        sleepers[index].poll(clock.now())?;
    }
    Ok(())
}

fn compare_sleeps(clock: &Clock, sleepers: &[Sleeper<'_>]) -> Result<(), Mismatch> {
    let now = clock.now();
    let mut waiting = 0;
    for Sleeper { deadline, task } in sleepers {
        let Some(task) = task else { continue };
        waiting += usize::from(now < *deadline);
        let diagnosis = match (task.was_woken(), now >= *deadline) {
            (true, false) => {
                "A sleep was woken before its deadline. Does `poll` call the waker itself? Is the \
                 timer given the deadline of the sleep?"
            }
            (false, true) => {
                "A sleep's deadline came, and the waker of its latest poll was not woken. Do you \
                 store the waker of every poll? Can one sleep remove the timer of another?"
            }
            _ => continue,
        };
        return differ(diagnosis, format!("it was due at {deadline:#x}, and it is now {now:#x}"));
    }
    let timers = contents(&clock.wheel.borrow()).len();
    let diagnosis = match timers.cmp(&waiting) {
        std::cmp::Ordering::Equal => return Ok(()),
        std::cmp::Ordering::Less => {
            "A sleep is waiting, and has no timer of its own in the clock's wheel. Does every \
             pending poll insert one, under its own id?"
        }
        std::cmp::Ordering::Greater => {
            "The wheel has more timers than there are waiting sleeps. A second poll must replace \
             the sleep's timer, and a drop must remove it."
        }
    };
    differ(diagnosis, format!("{timers} timers for {waiting} sleeps at {now:#x}"))
}

#[check(stage = 4, points = 2, seconds = 5)]
fn each_waiting_sleep_has_one_timer() {
    model::compare(
        8,
        &|rng| schedule(rng, &[1, 16, 256], &[Step::Poll, Step::Cancel]),
        &run_sleeps,
    );
}

/// Makes a clock with `count` sleeps that share a deadline, and sees each of them woken.
fn sleep_on_a_clock_of_its_own(count: usize, drops_them: bool) {
    let clock = Clock::default();
    let mut tasks: Vec<_> = (0..count).map(|_| Task::new("sleep", clock.sleep(TICK))).collect();
    let waited = tasks.iter_mut().all(|task| task.poll().is_pending());
    let timers = contents(&clock.wheel.borrow()).len();
    clock.advance(1);
    require!(
        waited
            && timers == count
            && tasks.iter_mut().all(|task| task.was_woken() && task.poll().is_ready()),
        "Two threads each used a clock of their own, and a sleep lost its timer or missed its \
         tick. Do the clocks share a `static`, such as a counter of ids?"
    );
    if !drops_them {
        std::mem::forget(tasks);
    }
}

#[check(stage = 4, points = 1, seconds = 10)]
fn clocks_on_two_threads_are_independent() {
    if_stuck(
        "Two threads each used a clock of their own, and got stuck. Do the clocks share a lock?",
    );
    for drops_them in [false, true] {
        race::explore(move || {
            // An answer that uses ids again has one to spare, and no more until the next drop.
            race::calmly(|| sleep_on_a_clock_of_its_own(1, true));
            race::two(
                ("one clock", || sleep_on_a_clock_of_its_own(1, drops_them)),
                ("another clock", || sleep_on_a_clock_of_its_own(3, drops_them)),
            );
        });
    }
}
