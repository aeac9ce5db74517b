//! Exploring a scene with the scheduler.

use std::any::Any;
use std::backtrace::Backtrace;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use probe_scheduler::{Halt, Plan, Run, Search, quietly};

use super::{CAST, Output, Scene, story};
use crate::frames::Frames;
use crate::link::{self, Link};
use crate::protocol::{Ending, Failure, Record};
use crate::{acting_as, lock, note, session, trace};

/// Code that draws lots, as `select!` does, may not go wrong again at once.
const MOST_REPLAYS: usize = 12;

static WRONG: Mutex<Option<Wrong>> = Mutex::new(None);
static TALLIES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// How a run went wrong.
enum Wrong {
    Failed(Failure),
    Panicked(Box<dyn Any + Send>),
    Aborted,
}

pub(super) fn explore(scene: &Scene, most_pauses: usize, grader: &Link) {
    // A race has a story of its own, and thousands of runs come before it.
    trace::keep(trace::Detail::Brief);
    // Reading a backtrace takes a while, and most answers have no atomics of their own.
    if grader.answer_has_loads() {
        probe_scheduler::hold_stores_back(is_a_load_of_the_answers);
    }
    // The first run sets up whatever is made only once, so later ones differ from it.
    try_plan(scene, Plan::default(), grader);
    let mut search = Search::new(lock(&CAST).orders, most_pauses);
    while let Some(plan) = search.next_plan() {
        search.learn(&try_plan(scene, plan, grader));
    }

    let tally = search.tally().enumerate().map(|(pauses, (runs, left))| match left {
        0 => format!("{pauses}: {runs}"),
        _ => format!("{pauses}: {runs} of {}+", runs + left),
    });
    let mut tallies = lock(&TALLIES);
    let number = tallies.len() + 1;
    tallies.push(format!("scene {number}, runs by pauses: {}", Vec::from_iter(tally).join(", ")));
    // The trace of a check that passes says what was tried, not how its last run went.
    trace::restart();
    tallies.iter().for_each(note);
}

pub(super) fn run_once(scene: &Scene, grader: &Link) {
    if let (_, Some(wrong)) = run(scene, Plan::in_the_open()) {
        wrong.raise(grader);
    }
}

/// Returns also if the run gets stuck.
pub(super) fn attempt(scene: &Scene, output: Output, grader: &Link) {
    let plan = if output == Output::Shown { Plan::in_the_open() } else { Plan::default() };
    if let (run, Some(wrong)) = run(scene, plan)
        && !matches!(run.halt, Some(Halt::Stuck))
    {
        wrong.raise(grader);
    }
}

/// Ends the run that is under way with `failure`.
pub(crate) fn abandon(failure: Failure) -> ! {
    end_run(Wrong::Failed(failure))
}

/// Or the other threads would wait for one that has gone, and seem stuck.
pub(super) fn ending_at_a_panic(work: Box<dyn FnOnce() + '_>) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(work)) {
        end_run(Wrong::Panicked(payload));
    }
}

fn end_run(wrong: Wrong) -> ! {
    quietly(|| *lock(&WRONG) = Some(wrong));
    probe_scheduler::abandon()
}

/// Returns unless the run shows a mistake of the answer's.
fn try_plan(scene: &Scene, plan: Plan, grader: &Link) -> Run {
    let (first, wrong) = run(scene, plan);
    let Some(wrong) = wrong else { return first };
    trace::keep(grader.detail());
    let again = |_| match run(scene, first.replay()) {
        (replay, Some(wrong)) => Some((replay, wrong)),
        (_, None) => None,
    };
    let Some((replay, wrong)) = (0..MOST_REPLAYS).find_map(again) else { wrong.raise(grader) };
    grader.send(story::tell(replay.sights(), grader.answer_folder()).into_iter().map(Record::Move));
    wrong.raise(grader)
}

fn is_a_load_of_the_answers() -> bool {
    let folder = link::to_grader().map_or("", Link::answer_folder);
    let frames = Frames::find(&Backtrace::force_capture().to_string(), folder);
    frames.is_some_and(|frames| frames.is_plain_atomic())
}

fn run(scene: &Scene, plan: Plan) -> (Run, Option<Wrong>) {
    lock(&CAST).order = plan.order;
    trace::restart();
    session::forget_waits();
    let scene = Arc::clone(scene);
    let play = move || ending_at_a_panic(Box::new(|| acting_as("check", &*scene)));
    let run = probe_scheduler::direct(plan, Box::new(play));
    let wrong = lock(&WRONG).take().or(run.halt.map(|halt| match halt {
        Halt::Stuck => Wrong::Failed(session::stuck()),
        Halt::Aborted => Wrong::Aborted,
    }));
    (run, wrong)
}

impl Wrong {
    fn raise(self, grader: &Link) -> ! {
        match self {
            Self::Failed(failure) => session::fail(failure),
            Self::Panicked(payload) => panic::resume_unwind(payload),
            Self::Aborted if grader.has_seen_a_panic() => grader.fall_short(Ending::Panicked),
            Self::Aborted => std::process::abort(),
        }
    }
}
