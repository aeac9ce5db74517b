//! The check that is running, under the grader or under plain `cargo test`.

use std::panic;
use std::process::{ExitCode, Termination};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use probe_scheduler::{is_scheduled, quietly};

use crate::protocol::{Failure, NEVER_FINISHED};
use crate::trace::acting_as;
use crate::{link, lock, race};

/// How long `cargo test` lets a check run. The grader has finer limits.
const WATCHDOG: Duration = Duration::from_secs(10);

static IF_STUCK: Mutex<Option<&'static str>> = Mutex::new(None);
/// What the kit is waiting for, on any thread, from the earliest wait on.
static WAITS: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());
static TEST_THREAD: Mutex<Option<mpsc::Sender<Ending>>> = Mutex::new(None);

enum Ending {
    Returned(thread::Result<()>),
    Failed(Box<Failure>),
}

/// Sets the diagnosis for a deadlock or an endless loop from here on.
pub fn if_stuck(diagnosis: &'static str) {
    quietly(|| *lock(&IF_STUCK) = Some(diagnosis));
}

/// Runs `wait`, with a diagnosis for checks that gave none to [`if_stuck`].
pub(crate) fn waiting_for<T>(diagnosis: &'static str, wait: impl FnOnce() -> T) -> T {
    quietly(|| lock(&WAITS).push(diagnosis));
    let result = wait();
    quietly(|| end_wait(diagnosis));
    result
}

fn end_wait(diagnosis: &'static str) {
    let mut waits = lock(&WAITS);
    if let Some(own) = waits.iter().rposition(|&wait| wait == diagnosis) {
        waits.remove(own);
    }
}

pub(crate) fn forget_waits() {
    lock(&WAITS).clear();
}

/// What to report for a check that cannot go on.
pub(crate) fn stuck() -> Failure {
    let diagnosis = quietly(|| lock(&IF_STUCK).or(lock(&WAITS).last().copied()));
    let diagnosis = diagnosis.unwrap_or(NEVER_FINISHED).to_owned();
    Failure { diagnosis, is_stuck: true, ..Failure::default() }
}

/// Fails a check that is known to be stuck.
pub fn give_up() -> ! {
    fail(stuck())
}

pub(crate) fn fail(failure: Failure) -> ! {
    if is_scheduled() {
        race::abandon(failure);
    }
    if let Some(link) = link::to_grader() {
        link.fail(failure);
    }
    let test_thread = lock(&TEST_THREAD).clone();
    let Some(test_thread) = test_thread else { fail_the_test(failure) };
    // The test's thread does the reporting, as the answer may catch this unwind.
    let _ = test_thread.send(Ending::Failed(failure.into()));
    panic::resume_unwind(Box::new(()))
}

/// The body of every `#[check]`.
pub fn run_check(body: fn()) {
    let body = move || acting_as("check", body);
    if link::to_grader().is_some() {
        return body();
    }

    // `cargo test` shares one process between checks that count threads and
    // keep their state in statics, so they take turns.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    let (sender, endings) = mpsc::channel();
    *lock(&IF_STUCK) = None;
    forget_waits();
    *lock(&TEST_THREAD) = Some(sender.clone());
    thread::spawn(move || sender.send(Ending::Returned(panic::catch_unwind(body))));

    let ending = endings.recv_timeout(WATCHDOG);
    *lock(&TEST_THREAD) = None;
    match ending.unwrap_or_else(|_| Ending::Failed(stuck().into())) {
        Ending::Returned(Ok(())) => {}
        Ending::Returned(Err(payload)) => panic::resume_unwind(payload),
        Ending::Failed(failure) => fail_the_test(*failure),
    }
}

/// The body of the check that the grader makes of a demo, in order to trace it.
pub fn run_demo<T: Termination>(main: fn() -> T) {
    if_stuck("The demo did not end. To be traced, it must end by itself.");
    let code = acting_as("main", main).report();
    crate::require!(code == ExitCode::SUCCESS, "The demo ended with an error.");
}

fn fail_the_test(Failure { diagnosis, detail, values, location, .. }: Failure) -> ! {
    let mut lines = vec![diagnosis];
    lines.extend((!detail.is_empty()).then_some(detail));
    lines.extend(
        values.map(|(actual, expected)| format!("expected: {expected}\n  actual: {actual}")),
    );
    lines.extend(location.map(|(file, line, column)| format!(" --> {file}:{line}:{column}")));
    panic!("{}", lines.join("\n"))
}
