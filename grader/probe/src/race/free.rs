//! Exploring a scene without the scheduler, on threads that run freely.
//!
//! The parties start in each order, and a thread can be held up wherever it uses
//! one of the kit's wakers. Naps stand in for knowing that a thread is blocked.

use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use probe_scheduler::Party;

use super::{CAST, Scene};
use crate::{lock, trace};

const NAP: Duration = Duration::from_millis(2);
/// How long a scene goes on trying pauses.
const PATIENCE: Duration = Duration::from_millis(100);

/// After this long, an attempt is taken to hang.
pub(super) const LONGEST_ATTEMPT: Duration = Duration::from_secs(3);

static STAGE: Mutex<Stage> = Mutex::new(Stage { cued: 0, steps_to_pause: None });
static CUE: Condvar = Condvar::new();

struct Stage {
    /// Parties up to this rank may start.
    cued: usize,
    steps_to_pause: Option<usize>,
}

pub(super) fn explore(scene: &Scene) {
    // Says whether the pause came about.
    let run = |order, pause| {
        (lock(&CAST).order, lock(&STAGE).steps_to_pause) = (order, pause);
        trace::restart();
        scene();
        lock(&STAGE).steps_to_pause.take().is_none()
    };
    run(0, None);
    let mut orders: Vec<usize> = (0..lock(&CAST).orders).collect();
    for &order in &orders[1..] {
        run(order, None);
    }
    let (start, mut step) = (Instant::now(), 0);
    while !orders.is_empty() && start.elapsed() < PATIENCE {
        orders.retain(|&order| run(order, Some(step)));
        step += 1;
    }
}

pub(super) fn raise_curtain() {
    lock(&STAGE).cued = 0;
}

/// Plays `part` once the party before has ended or been held up, or seems to be blocked.
pub(super) fn in_turn(party: Party, part: Box<dyn FnOnce() + '_>) {
    let patience = NAP * party.rank as u32;
    drop(CUE.wait_timeout_while(lock(&STAGE), patience, |stage| stage.cued < party.rank));
    part();
    cue(party.rank + 1);
}

pub(super) fn pause_if_due() {
    let mut stage = lock(&STAGE);
    let is_due = stage.steps_to_pause == Some(0);
    stage.steps_to_pause = stage.steps_to_pause.and_then(|steps| steps.checked_sub(1));
    drop(stage);
    if is_due {
        cue(usize::MAX);
        thread::sleep(NAP);
    }
}

fn cue(rank: usize) {
    let mut stage = lock(&STAGE);
    stage.cued = stage.cued.max(rank);
    CUE.notify_all();
}
