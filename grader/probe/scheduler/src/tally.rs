//! Counting the steps of threads that run freely, and holding one of them up.
//!
//! This needs only the hooks on atomics, which any system can have. Until a step is quiet, all
//! that it calls is `inline`, and so is compiled where atomics are real and call no hook again.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::run::Op;
use crate::turn::{Voice, quietly};

/// Later steps of a run are only counted.
const MOST_KEPT: usize = 20_000;

static STEPS: AtomicUsize = AtomicUsize::new(0);
static IS_IN_A_RUN: AtomicBool = AtomicBool::new(false);
static IS_CALM: AtomicBool = AtomicBool::new(false);
static RUN: Mutex<Run> = Mutex::new(Run { steps: Vec::new(), pause: None });

thread_local! {
    /// Its address tells one live thread from another.
    static THREAD: u8 = const { 0 };
}

struct Run {
    steps: Vec<Step>,
    pause: Option<(Opening, fn())>,
}

struct Step {
    thread: usize,
    address: usize,
    op: Op,
}

/// A place for a pause, by the number of a step in its run.
#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    /// It lets another thread's step come first.
    Before(usize),
    /// What follows a look may be a wait, which is no step.
    After(usize),
}

/// Does `work` on what is at `address`, as one step.
#[inline]
pub fn step<T>(address: usize, work: impl FnOnce() -> (Op, T)) -> T {
    if Voice::current() == Voice::Quiet {
        return work().1;
    }
    quietly(|| {
        STEPS.fetch_add(1, Relaxed);
        if !IS_IN_A_RUN.load(Relaxed) || IS_CALM.load(Relaxed) {
            return work().1;
        }
        pause_if_at(Opening::Before);
        let (op, result) = work();
        keep(address, op);
        pause_if_at(|taken| Opening::After(taken.wrapping_sub(1)));
        result
    })
}

fn pause_if_at(opening: fn(usize) -> Opening) {
    let mut run = lock();
    let here = opening(run.steps.len());
    let due = run.pause.take_if(|pause| pause.0 == here);
    drop(run);
    if let Some((_, pause)) = due {
        pause();
    }
}

fn keep(address: usize, op: Op) {
    let (thread, mut run) = (THREAD.with(|own| (&raw const *own).addr()), lock());
    if run.steps.len() < MOST_KEPT {
        run.steps.push(Step { thread, address, op });
    }
}

fn lock() -> MutexGuard<'static, Run> {
    RUN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many steps all threads have taken.
pub fn steps() -> usize {
    STEPS.load(Relaxed)
}

/// Numbers the steps from here. The thread that comes to the opening calls the function.
/// Call it quietly.
pub fn begin_run(pause: Option<(Opening, fn())>) {
    *lock() = Run { steps: Vec::new(), pause };
    IS_IN_A_RUN.store(true, Relaxed);
}

/// Gives the openings at signals, and at steps that a later one conflicts with. With each is
/// whether its step only adds to a count, as most often of an `Arc`. Call it quietly.
pub fn end_run() -> Vec<(Opening, bool)> {
    IS_IN_A_RUN.store(false, Relaxed);
    set_calm(false);
    let steps = std::mem::take(&mut lock().steps);
    // For each address, the threads that use it later, and whether to write.
    let mut later: FxHashMap<usize, Vec<(usize, bool)>> = FxHashMap::default();
    let mut openings = Vec::new();
    for (number, &Step { thread, address, op }) in steps.iter().enumerate().rev() {
        let (users, writes) = (later.entry(address).or_default(), op != Op::Load);
        let conflicts = |&(other, other_writes): &_| other != thread && (writes || other_writes);
        if op == Op::Signal || users.iter().any(conflicts) {
            openings.push((Opening::Before(number), op == Op::Count));
            let looks = matches!(op, Op::Load | Op::Update);
            openings.extend(looks.then_some((Opening::After(number), false)));
        }
        if !users.contains(&(thread, writes)) {
            users.push((thread, writes));
        }
    }
    openings
}

/// While it is calm, steps are only counted. Gives how it was before.
pub fn set_calm(is_calm: bool) -> bool {
    IS_CALM.swap(is_calm, Relaxed)
}
