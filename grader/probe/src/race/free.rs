//! Exploring a scene without the scheduler, on threads that run freely.
//!
//! The parties start in each order, and each further run holds one thread up at one step.
//! Under `cargo test`, only the kit's wakers take steps. Naps stand in for knowing that a
//! thread is blocked.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use probe_scheduler::tally::{self, Opening};
use probe_scheduler::{Party, quietly};

use super::{CAST, Scene, set_up};
use crate::timekeeper::{self, Clock, LONGEST_RUN};
use crate::{link, lock, session, settle, trace};

/// A thread that takes no step for this long seems to be blocked.
const NAP: Duration = Duration::from_micros(600);
const MOST_NAPS: usize = 10;
/// How long a party's thread may take to start.
const LONGEST_START: Duration = Duration::from_millis(500);

/// The effort that may go on pauses. It is counted as an idle machine would take it, so
/// that a busy one tries the same pauses.
const FOR_A_SCENE: Duration = Duration::from_millis(600);
const FOR_A_CHECK: Duration = Duration::from_millis(1800);
const OF_A_RUN: Duration = Duration::from_millis(1);
const OF_A_STEP: Duration = Duration::from_micros(1);
/// How long a scene really goes on trying pauses, at most.
const PATIENCE: Duration = Duration::from_secs(6);
const PATIENCE_OF_A_TEST: Duration = Duration::from_millis(100);

static STAGE: Mutex<Stage> = Mutex::new(Stage::EMPTY);
static CHANGED: Condvar = Condvar::new();
static IS_HELD_UP: AtomicBool = AtomicBool::new(false);
static EFFORT: Mutex<Duration> = Mutex::new(Duration::ZERO);

struct Stage {
    parties: usize,
    arrived: usize,
    started: usize,
    ended: usize,
    /// Parties up to this rank may start.
    cued: usize,
    /// The run whose openings are yet to be numbered from the start of its parties.
    at_the_curtain: Option<Run>,
}

impl Stage {
    const EMPTY: Self =
        Self { parties: 0, arrived: 0, started: 0, ended: 0, cued: 0, at_the_curtain: None };
}

#[derive(Clone, Copy)]
struct Run {
    order: usize,
    pause_at: Option<Opening>,
}

pub(super) fn explore(scene: &Scene) {
    let is_graded = link::to_grader().is_some();
    let plainly = |order| Run { order, pause_at: None }.play(scene);
    quietly(set_up::begin_a_scene);
    // The first run sets up whatever is made only once, and shows how many orders there are.
    plainly(0);
    let (orders, mut runs) = (lock(&CAST).orders, Vec::new());
    for order in 0..orders {
        for (opening, is_at_a_count) in plainly(order) {
            runs.push((Run { order, pause_at: Some(opening) }, is_at_a_count));
        }
    }
    // There may be time for only some, which should not all be early ones.
    fastrand::Rng::with_seed(1).shuffle(&mut runs);
    runs.sort_by_key(|&(_, is_at_a_count)| !is_at_a_count);

    // Under `cargo test`, one process runs every check.
    let before = if is_graded { *lock(&EFFORT) } else { Duration::ZERO };
    let allowed = FOR_A_SCENE.min(FOR_A_CHECK.saturating_sub(before));
    let end = Instant::now() + if is_graded { PATIENCE } else { PATIENCE_OF_A_TEST };
    let mut effort = Duration::ZERO;
    while let Some((run, _)) = runs.pop().filter(|_| effort < allowed && Instant::now() < end) {
        let (napped, steps) = (settle::napped(), tally::steps());
        run.play(scene);
        let steps = (tally::steps() - steps) as u32;
        effort += OF_A_RUN + OF_A_STEP * steps + (settle::napped() - napped);
    }
    *lock(&EFFORT) += effort;
}

impl Run {
    /// Gives its openings, as [`tally::end_run`] does.
    fn play(self, scene: &Scene) -> Vec<(Opening, bool)> {
        quietly(|| {
            let mut cast = lock(&CAST);
            cast.order = self.order;
            lock(&STAGE).at_the_curtain = Some(self);
            trace::restart();
            session::forget_waits();
            // A scene with parties begins again as they start.
            Self { pause_at: self.pause_at.filter(|_| cast.orders == 1), ..self }.begin();
        });
        quietly(set_up::begin);
        timekeeper::as_a_run(|| scene());
        quietly(|| {
            set_up::end();
            lock(&STAGE).at_the_curtain = None;
            tally::end_run()
        })
    }

    fn begin(self) {
        tally::begin_run(self.pause_at.map(|opening| (opening, hold_up as fn())));
    }
}

/// Nothing if `result` does not come while the threads sleep or spin for as long as a run may.
pub(super) fn await_attempt<T>(result: &mpsc::Receiver<T>) -> Option<T> {
    timekeeper::excused(|| {
        let (mut clock, mut found) = (Clock::start(), result.recv_timeout(LONGEST_RUN / 20).ok());
        while found.is_none() && clock.overdue(LONGEST_RUN).is_none() {
            clock.tick(|| false);
            found = result.try_recv().ok();
        }
        found
    })
}

pub(super) fn raise_curtain(parties: usize) {
    set_up::end();
    change(|stage| {
        *stage = Stage { parties, at_the_curtain: stage.at_the_curtain, ..Stage::EMPTY }
    });
}

/// Plays `part` once the party before has ended or been held up, or seems to be blocked.
///
/// A thread takes steps as it starts and ends. Those are kept apart from the parties' own, so
/// that an opening has the same number in each run.
pub(super) fn in_turn(party: Party, part: Box<dyn FnOnce() + '_>) {
    quietly(|| {
        change(|stage| stage.arrived += 1);
        wait_while(LONGEST_START, |stage| {
            stage.arrived < stage.parties || stage.started < party.rank
        });
        until_still(|| wait_while(NAP * 3, |stage| stage.cued < party.rank));
        change(|stage| {
            stage.started += 1;
            if let Some(run) = stage.at_the_curtain.take() {
                run.begin();
            }
        });
        part();
        change(|stage| {
            (stage.cued, stage.ended) = (stage.cued.max(party.rank + 1), stage.ended + 1)
        });
        wait_while(LONGEST_START, |stage| stage.ended < stage.parties);
    });
}

pub(crate) fn is_a_thread_held_up() -> bool {
    IS_HELD_UP.load(SeqCst)
}

/// Lets the other threads go as far as they can.
fn hold_up() {
    set_up::end();
    IS_HELD_UP.store(true, SeqCst);
    change(|stage| stage.cued = stage.cued.max(stage.started));
    wait_while(LONGEST_START, |stage| stage.started < stage.parties);
    until_still(|| {
        thread::yield_now();
        thread::sleep(NAP);
        true
    });
    IS_HELD_UP.store(false, SeqCst);
}

/// Repeats `nap` for as long as it gives `true` and other threads take steps meanwhile.
fn until_still(nap: impl Fn() -> bool) {
    for _ in 0..MOST_NAPS {
        let steps = tally::steps();
        if !nap() || tally::steps() == steps {
            return;
        }
    }
}

/// Says whether the condition still holds.
fn wait_while(longest: Duration, condition: impl FnMut(&mut Stage) -> bool) -> bool {
    CHANGED.wait_timeout_while(lock(&STAGE), longest, condition).is_ok_and(|end| end.1.timed_out())
}

fn change(edit: impl FnOnce(&mut Stage)) {
    edit(&mut lock(&STAGE));
    CHANGED.notify_all();
}
