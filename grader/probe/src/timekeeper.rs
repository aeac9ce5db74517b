//! A check that times itself, where the grader cannot see its threads.
//!
//! It counts CPU time, and naps in which the other threads wanted little of that. So a
//! busy machine makes a hang slower to name, and makes no hang of a right answer.

use std::sync::Mutex;
use std::time::Duration;

use probe_scheduler::quietly;

use crate::link::Link;
use crate::lock;
use crate::look;
use crate::protocol::{Overdue, Record};

const BEAT: Duration = Duration::from_millis(100);
/// Long enough for a thread that spins to show, where CPU time comes in ticks of 16 ms.
const FIRST_BEAT: Duration = Duration::from_millis(35);
/// What a nap itself may cost.
const NOISE: Duration = Duration::from_millis(1);
/// How long one run of a scene may sleep, or compute. It should take milliseconds.
pub(crate) const LONGEST_RUN: Duration = Duration::from_secs(2);

static AGENDA: Mutex<Agenda> = Mutex::new(Agenda { waits: 0, runs: 0, is_in_a_run: false });

/// What the kit is doing.
#[derive(Clone, Copy)]
struct Agenda {
    /// Its waits that are under way. The answer is not to blame for those.
    waits: usize,
    runs: usize,
    is_in_a_run: bool,
}

/// How long the other threads have slept and computed.
pub(crate) struct Clock {
    asleep: Duration,
    cpu_at_start: Duration,
}

impl Clock {
    pub fn start() -> Self {
        Self { asleep: Duration::ZERO, cpu_at_start: look::cpu_time() }
    }

    /// Takes one beat. Says whether the threads left most of a core free meanwhile.
    pub fn tick(&mut self, is_excused: impl Fn() -> bool) -> bool {
        let seen = look::during(BEAT);
        if seen.cpu > BEAT / 2 {
            return false;
        }
        if !is_excused() {
            self.count(&seen);
        }
        true
    }

    fn count(&mut self, seen: &look::Look) {
        let slowdown = look::slowdown(look::compete());
        if seen.cpu < NOISE && !seen.has_steps {
            self.asleep += BEAT;
        } else {
            // They may have wanted a core for all the time that it took them to get this much.
            let wanted = seen.cpu.mul_f64(2.0 * slowdown);
            self.asleep = (self.asleep + BEAT.div_f64(slowdown.sqrt())).saturating_sub(wanted);
        }
    }

    pub fn overdue(&self, limit: Duration) -> Option<Overdue> {
        if look::cpu_time().saturating_sub(self.cpu_at_start) > limit {
            return Some(Overdue::Busy);
        }
        (self.asleep > limit).then_some(Overdue::Asleep)
    }
}

/// Returns once it has told the grader that the check is overdue.
pub(crate) fn keep_time(grader: &Link, limit: Duration) {
    let mut clock = Clock::start();
    let (mut runs, mut run_began) = (0, clock.cpu_at_start);
    let (mut is_resting, mut has_rested) = (look::during(FIRST_BEAT).cpu < FIRST_BEAT / 4, false);
    let overdue = loop {
        if is_resting && !has_rested {
            has_rested = true;
            grader.tell_time(Record::Rests);
        }
        is_resting = clock.tick(|| lock(&AGENDA).waits > 0);
        let agenda = *lock(&AGENDA);
        if agenda.runs != runs {
            (runs, run_began, clock.asleep) = (agenda.runs, look::cpu_time(), Duration::ZERO);
        }
        let of_the_run = Clock { cpu_at_start: run_began, ..clock };
        if agenda.is_in_a_run && of_the_run.overdue(LONGEST_RUN).is_some() {
            break Overdue::InAScene;
        }
        if let Some(overdue) = clock.overdue(limit) {
            break overdue;
        }
    };
    grader.tell_time(Record::Overdue(overdue));
}

/// Does `wait` quietly, and none of it counts as the answer's sleep.
pub(crate) fn excused<T>(wait: impl FnOnce() -> T) -> T {
    quietly(|| {
        lock(&AGENDA).waits += 1;
        let result = wait();
        lock(&AGENDA).waits -= 1;
        result
    })
}

/// Times one `run` of a scene by itself.
pub(crate) fn as_a_run(run: impl FnOnce()) {
    let note = |is_in_a_run| {
        let mut agenda = lock(&AGENDA);
        (agenda.runs, agenda.is_in_a_run) = (agenda.runs + 1, is_in_a_run);
    };
    quietly(|| note(true));
    run();
    quietly(|| note(false));
}
