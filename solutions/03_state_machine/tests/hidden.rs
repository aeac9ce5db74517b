//! The hidden checks. Most compare `Fetch` with the `async fn` that it stands for.

use std::pin::Pin;
use std::task::{self, Context, Waker};

use probe::model::{self, Mismatch, Rng};
use probe::{Task, check, fail, note, require};
use state_machine::{Fetch, Site, fetch};

use crate::visible::support::{FakeSite, Remote, site};
use Step::{DownloadEnds, LookupEnds, Poll};

type Fetched = Option<(u32, String)>;

async fn original(site: FakeSite) -> Fetched {
    let address = site.look_up().await?;
    let page = site.download(address).await;
    Some((address, page))
}

/// Each poll brings a new waker. The future is dropped where the schedule ends.
#[derive(Clone, Copy, Debug)]
enum Step {
    Poll,
    LookupEnds(Option<u32>),
    DownloadEnds,
}

impl model::Step for Step {}

/// Everything that can be seen of a future under `schedule`. It stops early once
/// it has strayed from `model`, since the next poll might only panic.
fn observe(
    schedule: &[Step],
    model: Option<&[String]>,
    start: fn(FakeSite) -> Task<'static, Fetched>,
) -> Vec<String> {
    let address = schedule.iter().find_map(|step| match step {
        LookupEnds(address) => Some(*address),
        _ => None,
    });
    let (site, Remote { log, looked_up, downloaded }) = site(address.flatten());
    let mut task = start(site);
    log.push("called");
    for step in schedule {
        if model.is_some_and(|model| !model.starts_with(&log.entries())) {
            break;
        }
        let was_woken = task.was_woken();
        match step {
            Poll => match task.poll_with_new_waker() {
                task::Poll::Pending if task.was_woken() => log.push("woke itself"),
                task::Poll::Pending => log.push("Pending"),
                task::Poll::Ready(output) => {
                    log.push(format!("Ready({output:?})"));
                    break;
                }
            },
            LookupEnds(_) => looked_up.open(),
            DownloadEnds => downloaded.open(),
        }
        if !was_woken && task.was_woken() {
            log.push("woken");
        }
    }
    drop(task);
    log.push("gone");
    log.entries()
}

/// Names the first difference: what the `async fn` did, and what `Fetch` did in its place.
fn diagnose(expected: &str, actual: &str) -> &'static str {
    let pause = matches!(actual, "Pending" | "woke itself");
    match (expected, actual) {
        ("called", _) => {
            "`fetch` did work at the call. An `async fn` does nothing before its first poll. Does \
             it return just `Start`?"
        }
        ("woken", _) => {
            "A child could go on, and the latest waker was not woken. Does the child get each \
             poll's `Context`?"
        }
        ("Pending", "woke itself") => {
            "`Fetch` called the waker itself. A pending child has already arranged the wake."
        }
        ("Pending", "drop lookup" | "drop download" | "drop site")
        | ("poll lookup", "make lookup")
        | ("poll download", "make download") => {
            "A child was dropped or made anew while it was pending, and its progress went with \
             it. Keep it in the state."
        }
        ("drop lookup" | "drop download", _) => {
            "A child was kept alive too long. Drop a finished child at once, before the next is \
             made. A child is always dropped before the site."
        }
        ("drop site", _) => {
            "The site was kept alive too long. The poll that finishes must drop it, and leave \
             `Done`."
        }
        _ if pause => {
            "`Fetch` paused where the `async fn` went on. A child that gave `Ready` owes you no \
             wake: go round again, and poll the next one."
        }
        _ if expected.starts_with("Ready") && actual.starts_with("Ready") => {
            "`Fetch` gave another result than the `async fn`. Is the address that the lookup gave \
             the one that you download and return?"
        }
        _ => {
            "`Fetch` made, polled or dropped something where the `async fn` did not. Where do the \
             two lists below first differ?"
        }
    }
}

fn run(schedule: &[Step]) -> Result<(), Mismatch> {
    note("first the `async fn`, to see what it does");
    let expected = observe(schedule, None, |site| Task::new("async fn", original(site)));
    note("now your `Fetch`, on the same schedule");
    let actual = observe(schedule, Some(&expected), |site| Task::new("Fetch", fetch(site)));
    // Both end in "gone", so neither can be a mere prefix of the other.
    match expected.iter().zip(&actual).find(|(expected, actual)| expected != actual) {
        None => Ok(()),
        Some((wanted, seen)) => Err(Mismatch {
            diagnosis: diagnose(wanted, seen),
            detail: format!("async fn: {}\n   Fetch: {}", expected.join(", "), actual.join(", ")),
        }),
    }
}

#[track_caller]
fn require_same(schedule: &[Step]) {
    if let Err(Mismatch { diagnosis, detail }) = run(schedule) {
        fail!(diagnosis, "schedule: {schedule:?}\n{detail}");
    }
}

#[check(stage = 1, points = 1)]
fn nothing_happens_before_the_first_poll() {
    require_same(&[]);
}

#[check(stage = 1, points = 2)]
fn a_pending_child_is_kept() {
    require_same(&[Poll, Poll, Poll]);
}

#[check(stage = 2, points = 2)]
fn the_enum_holds_the_progress() {
    fn poll(state: &mut Fetch<FakeSite>) -> task::Poll<Fetched> {
        note("poll `Fetch`");
        Pin::new(state).poll(&mut Context::from_waker(Waker::noop()))
    }
    let wrong = "`Fetch` is not in the state that the lesson's diagram shows. The four variants \
        themselves must hold the progress. Does each arm store the state that it stops in?";
    let (first, remote) = site(Some(5));
    let mut state = fetch(first);
    note("`fetch` has been called");
    require!(matches!(state, Fetch::Start { .. }), wrong);
    require!(poll(&mut state).is_pending() && matches!(state, Fetch::LookingUp { .. }), wrong);
    remote.looked_up.open();
    require!(poll(&mut state).is_pending(), wrong);
    require!(matches!(state, Fetch::Downloading { address: 5, .. }), wrong);

    let (second, remote) = site(None);
    remote.downloaded.open();
    note("build a `Downloading` state by hand, with address 9");
    let mut state = Fetch::Downloading { download: second.download(8), address: 9, site: second };
    require!(poll(&mut state) == task::Poll::Ready(Some((9, "page at 8".to_owned()))), wrong);
    require!(
        matches!(state, Fetch::Done),
        "`Fetch` has returned `Ready`, and its state is not `Done`. Is an earlier state put back \
         after the last child is ready?"
    );
}

#[check(stage = 3, points = 2)]
fn a_finished_child_is_dropped_at_once() {
    require_same(&[Poll, LookupEnds(Some(3)), Poll, DownloadEnds, Poll]);
    require_same(&[Poll, LookupEnds(None), Poll]);
    require_same(&[LookupEnds(Some(3)), Poll, Poll, Poll]);
}

#[check(stage = 3, points = 3)]
fn matches_the_async_fn_on_random_schedules() {
    let step = |rng: &mut Rng| match rng.u8(..6) {
        0 => LookupEnds((rng.u8(..4) > 0).then(|| rng.u32(..100))),
        1 => DownloadEnds,
        _ => Poll,
    };
    model::compare(120, &|rng| (0..rng.usize(..14)).map(|_| step(rng)).collect(), &run);
}
