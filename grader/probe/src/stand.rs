//! Where in the answer a thread stands, when a check is stuck, has panicked or has crashed.

use std::backtrace::Backtrace;
use std::panic::Location;
use std::path::Path;

use probe_scheduler::Absence;

use crate::frames::{self, Frames};
use crate::link;
use crate::protocol::{Doing, MOST_PLACES, Record, Stand};

/// Why a thread's signal handler is running.
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(dead_code))]
pub(crate) enum Occasion {
    /// The grader wants to know where it is, and saw it running or asleep.
    AskedAwake,
    AskedAsleep,
    Crashed,
}

/// What is known of the place of a panic. Reading a backtrace takes a while, so that can wait.
pub(crate) enum PanicSite {
    InTheAnswer(String, usize),
    InALibrary(Backtrace),
}

/// Tells the grader where the calling thread stands.
///
/// A signal handler should not allocate, and this does. At worst a process that has
/// failed already then hangs or crashes, and the grader goes without the line.
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(dead_code))]
pub(crate) fn report(occasion: Occasion) {
    let Some(grader) = link::to_grader() else { return };
    let is_own_lock = probe_scheduler::has_met_its_own_lock();
    let is_waiting = match probe_scheduler::absence() {
        Some(absence) => absence == Absence::Waiting,
        None => matches!(occasion, Occasion::AskedAsleep),
    };
    probe_scheduler::unscheduled(|| {
        let doing = matches!(occasion, Occasion::Crashed).then_some(Doing::Crashing);
        if doing.is_some() {
            grader.tell_of_a_crash();
            // A second panic, as at a lock that the first has poisoned, aborts.
            grader.send_unlocked(grader.take_panics());
        }

        let frames = Frames::find(&Backtrace::force_capture().to_string(), grader.answer_folder());
        let doing =
            doing.or(frames.as_ref().map(|frames| doing_in(frames, is_waiting, is_own_lock)));
        let stand = Stand { doing: doing.unwrap_or(Doing::Running), places: places_of(frames) };
        grader.send_unlocked([Record::Stand(stand)]);
    });
}

fn doing_in(frames: &Frames, is_waiting: bool, is_own_lock: bool) -> Doing {
    // A condition variable takes its lock again by the same path.
    let is_at_a_lock = frames.calls(&["_contended"]) && !frames.calls(&["Condvar"]);
    match (is_at_a_lock, is_waiting) {
        (true, _) if is_own_lock => Doing::TakingItsOwnLock,
        (true, true) => Doing::TakingALock,
        (_, true) if frames.calls(&["std::", "thread", "sleep"]) => Doing::Sleeping,
        (_, true) => Doing::Waiting,
        (_, false) => Doing::Running,
    }
}

fn places_of(frames: Option<Frames>) -> Vec<(String, usize)> {
    frames.into_iter().flat_map(|frames| frames.places).take(MOST_PLACES).collect()
}

impl PanicSite {
    /// Nothing for a panic of the check's own, which it may well have meant.
    pub fn of(location: &Location<'_>, folder: &str) -> Option<Self> {
        match frames::within(folder, &location.to_string()) {
            Some((file, line)) => Some(Self::InTheAnswer(file, line)),
            None if Path::new(location.file()).is_relative() => None,
            None => Some(Self::InALibrary(Backtrace::force_capture())),
        }
    }

    pub fn into_stand(self, folder: &str) -> Stand {
        let places = match self {
            Self::InTheAnswer(file, line) => vec![(file, line)],
            Self::InALibrary(backtrace) => places_of(Frames::find(&backtrace.to_string(), folder)),
        };
        Stand { doing: Doing::Panicking, places }
    }
}
