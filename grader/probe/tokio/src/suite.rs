//! Grading a learner's tests, by running them on versions of the thing that they test.
//!
//! The versions stand behind one type, so that only their behaviour tells them apart. Make
//! each faulty one a right one with a switch thrown, and keep that twin among the right ones.

use std::future::poll_fn;
use std::hash::{BuildHasher as _, RandomState};
use std::panic;
use std::pin::Pin;
use std::task::Poll;

use probe::race::{self, Output};
use probe::{fail, if_stuck, require};
use probe_suite::{Body, Runtime, Test};
use tokio::runtime::Builder;
use tokio::time::sleep;

use crate::END_OF_TIME;

/// Each may be run a few dozen times, and one that hangs leaves its threads behind.
const MOST_TESTS: usize = 100;
/// A test that is polled this often is waiting in a loop.
const MOST_POLLS: usize = 20_000;
/// A test that only counts its runs, or tosses a coin, has to guess this many lots.
const LOTS: u32 = 20;

/// Puts one version in place, for all that is made from then on.
pub type Version = fn();

/// A learner's tests, and the versions that they must pass on.
pub struct Suite {
    tests: Vec<Test>,
    right: &'static [Version],
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Passed,
    PassedAfterARealSleep,
    Failed,
    Hung,
}

impl Suite {
    /// The first of `right` must be the twin of the faulty versions.
    #[track_caller]
    pub fn new(tests: Vec<Test>, right: &'static [Version]) -> Self {
        require!(
            tests.len() <= MOST_TESTS,
            "There are more than 100 tests. Keep the best of them."
        );
        if_stuck("A test loops for ever on some version. Give each of its loops a way out.");
        Self { tests, right }
    }

    /// Fails the check with `diagnosis` unless every test passes on every right version.
    #[track_caller]
    pub fn require_passes(&self, diagnosis: &'static str) {
        for (&version, test) in
            self.right.iter().flat_map(|v| self.tests.iter().map(move |t| (v, t)))
        {
            let name = test.name;
            match run(test, version, Output::Shown) {
                Ending::Passed => {}
                Ending::Failed => fail!(diagnosis, "The test is `{name}`."),
                Ending::Hung => fail!(
                    "A test never ends, though the version that it runs on is right. Does it wait \
                     for something that the test itself has yet to do?",
                    "The test is `{name}`."
                ),
                Ending::PassedAfterARealSleep => fail!(
                    "A test waits in real time, which makes it slow, and flaky on a busy machine. \
                     Does it lack `start_paused = true`, or use `std::thread::sleep`?",
                    "The test is `{name}`."
                ),
            }
        }
    }

    /// Fails the check unless some test fails on `faulty`, and only for that reason.
    /// `fault` is a sentence on what is wrong with it, which must not give the test away.
    #[track_caller]
    pub fn require_catch(&self, faulty: Version, fault: &str) {
        let (mut hung, mut unsound) = (None, None);
        for test in &self.tests {
            match run(test, faulty, Output::Muted) {
                Ending::Failed if self.tells_apart(test, faulty) => return,
                Ending::Failed => unsound = Some(test.name),
                Ending::Hung => hung = Some(test.name),
                Ending::Passed | Ending::PassedAfterARealSleep => {}
            }
        }
        let (what, test) = match (hung, unsound) {
            (Some(test), _) => {
                ("A test hangs on it, which would tell nobody why. Bound its wait.", test)
            }
            (_, Some(test)) => {
                ("A test that fails on it does not always pass on right ones.", test)
            }
            (None, None) => {
                fail!(format!("Every test passes on a version in which {fault}").leak())
            }
        };
        fail!(format!("In one version, {fault} {what}").leak(), "The test is `{test}`.")
    }

    fn tells_apart(&self, test: &Test, faulty: Version) -> bool {
        let ends = |version, ending| run(test, version, Output::Muted) == ending;
        let lots = RandomState::new().hash_one(test.name);
        let as_drawn = |lot: u32| match lots >> lot & 1 {
            0 => ends(self.right[0], Ending::Passed),
            _ => ends(faulty, Ending::Failed),
        };
        self.right.iter().all(|&right| ends(right, Ending::Passed)) && (0..LOTS).all(as_drawn)
    }
}

fn run(&test: &Test, version: Version, output: Output) -> Ending {
    version();
    match race::attempt(output, move || judge(test)) {
        Some((Ending::Passed, true)) => Ending::PassedAfterARealSleep,
        Some((ending, _)) => ending,
        None => Ending::Hung,
    }
}

/// As `cargo test` would, but for the hangs that it can see.
fn judge(Test { body, should_panic, .. }: Test) -> Ending {
    let returned = panic::catch_unwind(move || match body {
        Body::Plain(body) => Some(body()),
        Body::OnTokio(runtime, body) => on_tokio(runtime, body()),
    });
    let has_passed = match (returned, should_panic) {
        (Ok(None), _) => return Ending::Hung,
        (Ok(Some(is_success)), expected) => is_success && expected.is_none(),
        (Err(payload), expected) => {
            expected.is_some_and(|text| probe::message_of(&*payload).contains(text))
        }
    };
    if has_passed { Ending::Passed } else { Ending::Failed }
}

fn on_tokio(runtime: Runtime, mut body: Pin<Box<dyn Future<Output = bool>>>) -> Option<bool> {
    let mut builder = match runtime.workers {
        Some(_) => Builder::new_multi_thread(),
        None => Builder::new_current_thread(),
    };
    builder.worker_threads(runtime.workers.unwrap_or(1)).enable_time();
    let runtime = builder.start_paused(runtime.is_paused).build().expect("a runtime can start");
    let mut polls = 0;
    let counted = poll_fn(|context| {
        polls += 1;
        if polls > MOST_POLLS { Poll::Ready(None) } else { body.as_mut().poll(context).map(Some) }
    });
    runtime.block_on(async {
        tokio::select! {
            biased;
            () = sleep(END_OF_TIME) => None,
            returned = counted => returned,
        }
    })
}
