//! The hidden checks: one for each rule of the lesson.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, resume_unwind};
use std::path::Path;
use std::sync::{Arc, Barrier};
use std::thread;

use blocking::{load_banner, wait_until_up};
use futures::FutureExt;
use probe::{Gate, Task, check, fail, if_stuck, note, race, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{ms, on_time, real_time, require_sleeps_until, timed};

use crate::visible::support::{NOT_ITS_VERDICT, Scratch, check_password};

const ON_THE_RUNTIME: &str = "`verify` ran on the runtime's thread. Is it called inside the \
    closure of `spawn_blocking`, and not before?";

#[check(stage = 1, points = 2)]
async fn attempts_keep_to_their_schedule() {
    if_stuck(
        "`wait_until_up` never finished. Does a pause block a thread? Does it stop after \
         `attempts` calls, even if that is zero?",
    );
    // The attempts allowed, the call that says yes, and the pause.
    for (attempts, up_at, pause) in
        [(4, 3, 20), (2, 2, 20), (3, 1, 20), (0, 1, 20), (1, 9, 20), (3, 9, 60_000), (3, 9, 0)]
    {
        let mut calls = 0;
        let is_up = || {
            calls += 1;
            note(format!("`is_up` is called, and gives {}", calls == up_at));
            calls == up_at
        };
        note(format!("call `wait_until_up` with {attempts} attempts, {pause} ms apart"));
        let waiting = AssertUnwindSafe(wait_until_up(is_up, attempts, ms(pause))).catch_unwind();
        let (Ok(up), took): (Result<bool, _>, _) = timed("wait_until_up", waiting).await else {
            fail!(
                "`wait_until_up` panicked. Does it allow for `attempts` of zero, and for a \
                 `pause` of zero, which `interval` refuses?",
                "{attempts} attempts with pauses of {pause} ms"
            )
        };
        require_eq!(
            (up, calls),
            (up_at <= attempts, up_at.min(attempts)),
            "`wait_until_up` should stop at the first `true`, or after `attempts` calls. Has the \
             range of the loop changed, or its early return? These are (result, calls)."
        );
        require!(
            on_time(took, ms(pause) * calls.saturating_sub(1)),
            "Pause on tokio's clock between two calls, and not before the first or after the \
             last. Is each pause one sleep of `pause`?",
            "{calls} calls with pauses of {pause} ms took {took:?}"
        );
    }
}

#[check(stage = 2, points = 1, guard, in_turns)]
fn a_failed_read_is_still_an_error() {
    let file = Scratch::new("binary.tmp", b"\xff\xfe");
    real_time(async {
        for (path, kind) in
            [(Path::new("missing.tmp"), ErrorKind::NotFound), (file.0, ErrorKind::InvalidData)]
        {
            note(format!("call `load_banner` on {path:?}, whose read fails"));
            let result: Result<String, _> = load_banner(path).await.map_err(|error| error.kind());
            require_eq!(
                result,
                Err(kind),
                "`load_banner` should return the error of the read. Is it unwrapped, replaced \
                 with another, or turned into an empty text?"
            );
        }
    });
}

#[check(stage = 2, points = 1, guard, seconds = 10)]
fn the_read_may_end_in_the_middle_of_a_poll() {
    if_stuck(
        "`load_banner` never finished, though nothing held the read up. Can the read end just as \
         the caller begins to wait?",
    );
    let file = Scratch::new("raced.tmp", b"Welcome");
    let path = file.0;
    scene::explore(Tasks::Together, move || {
        let banner = finish(&mut Task::new("load", load_banner(path))).ok();
        require_eq!(
            banner.as_deref(),
            Some("Welcome"),
            "`load_banner` should give the file's text. Can it go on before the read has ended?"
        );
    });
}

#[check(stage = 3, points = 1, in_turns)]
fn password_checks_overlap() {
    if_stuck(
        "Two password checks never finished, where each `verify` waits for the other to begin. \
         Does one check wait for another to end? Give each a job of its own.",
    );
    real_time(async {
        let (meeting, runtime) = (Arc::new(Barrier::new(2)), thread::current().id());
        let login = |verdict: bool| {
            let meeting = Arc::clone(&meeting);
            check_password(Box::new(move || {
                note("`verify` is called");
                require!(thread::current().id() != runtime, ON_THE_RUNTIME);
                meeting.wait();
                verdict
            }))
        };
        let verdicts: (bool, bool) = tokio::join!(login(false), login(true));
        require_eq!(verdicts, (false, true), NOT_ITS_VERDICT);
    });
}

#[check(stage = 3, points = 1, in_turns)]
fn the_waiting_task_sleeps() {
    if_stuck("The runtime's thread stood waiting for `verify`. Await the result.");
    real_time(async {
        let (done, runtime) = (Gate::new("the way for `verify` to end"), thread::current().id());
        let held = done.clone();
        let login = check_password(Box::new(move || {
            note("`verify` is called");
            require!(thread::current().id() != runtime, ON_THE_RUNTIME);
            held.block();
            true
        }));
        require_sleeps_until(&done, login).await;
    });
}

#[check(stage = 3, points = 2, guard, in_turns)]
fn a_panic_still_reaches_the_caller() {
    if_stuck(
        "`verify` panicked, and the caller was left waiting. Does the caller hear of an end that \
         brings no answer?",
    );
    real_time(async {
        let login = check_password(Box::new(|| {
            note("`verify` panics");
            resume_unwind(Box::new("a corrupt hash"))
        }));
        require!(
            AssertUnwindSafe(login).catch_unwind().await.is_err(),
            "`verify` panicked, and the panic was swallowed: the caller got an ordinary answer. \
             A `JoinError` is not a wrong password, so pass the panic on."
        );
    });
}

/// A password check that ends once `gate` is open. `None` stands for a panic.
fn login(gate: &Gate, verdict: Option<bool>) -> Task<'static, Option<bool>> {
    let gate = gate.clone();
    let login = check_password(Box::new(move || {
        gate.block();
        verdict.unwrap_or_else(|| resume_unwind(Box::new("a corrupt hash")))
    }));
    Task::new("login", async { AssertUnwindSafe(login).catch_unwind().await.ok() })
}

const WRONG_VERDICT: &str = "`check_password` should give what its own `verify` returns, and panic just if that does. \
     Can it go on before the whole outcome has been stored? `None` stands for a panic.";

#[check(stage = 3, points = 1, seconds = 10)]
fn verify_may_end_in_the_middle_of_a_poll() {
    if_stuck(
        "`check_password` never finished. Does it block its thread? Can `verify` end between a \
         poll's look for the result and its storing of the waker?",
    );
    for (verdict, polled) in [(Some(true), false), (Some(true), true), (None, false), (None, true)]
    {
        // It takes a second pause for the first poll to meet a `verify` that is half done.
        let explore = if polled { scene::explore } else { scene::explore_deeply };
        explore(Tasks::Together, move || {
            let gate = Gate::new("the way for `verify` to end");
            let mut task = login(&gate, verdict);
            require!(
                !polled || settled(|| task.poll()).is_pending(),
                "The result came before `verify` had ended. Is the handle awaited?"
            );
            let (given, ()) =
                race::two(("await", || finish(&mut task)), ("let verify end", || gate.open()));
            require_eq!(given, verdict, WRONG_VERDICT);
        });
    }
}

#[check(stage = 3, points = 1, guard, seconds = 10)]
fn results_come_back_from_other_threads() {
    if_stuck(
        "`check_password` never finished, though nothing held `verify` up. Can it end just as \
         the caller begins to wait? Can two callers take each other's wake?",
    );
    scene::explore(Tasks::Together, || {
        let gate = Gate::new("the way for `verify` to end");
        gate.open();
        let run = |verdict| finish(&mut login(&gate, Some(verdict)));
        let given = scene::two(("one login", || run(true)), ("another login", || run(false)));
        require_eq!(given, (Some(true), Some(false)), WRONG_VERDICT);
    });
}
