//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::task::Poll;

use probe::{Task, check, require, require_eq};
use state_machine::fetch;
use support::site;

type Fetched = Option<(u32, String)>;

/// This is the `?` of the `async fn`.
#[check(stage = 1, points = 2)]
fn no_address_means_no_download() {
    let (site, remote) = site(None);
    remote.looked_up.open();
    let fetched: Poll<Fetched> =
        remote.explaining_a_panic(|| Task::new("fetch", fetch(site)).run_until_stalled());
    require!(
        remote.log.contains("poll lookup"),
        "`Fetch` returned without polling the lookup. Make it, and poll it in the same poll."
    );
    let early_return = "The lookup gave `None`, so `Fetch` must give `None` and make no \
        download. Does that arm return `Ready(None)`, in the same poll?";
    require!(fetched == Poll::Ready(None) && !remote.log.contains("make download"), early_return);
}

/// Each child in turn holds the waker, and wakes the task when it can go on.
#[check(stage = 2, points = 3)]
fn waits_for_each_child_in_turn() {
    let (site, remote) = site(Some(7));
    let mut task: Task<'_, Fetched> = Task::new("fetch", fetch(site));
    for gate in [&remote.looked_up, &remote.downloaded] {
        require!(
            remote.explaining_a_panic(|| task.poll()).is_pending(),
            "`Fetch` was ready while a child was still pending. When a child is `Pending`, do you \
             put the state back and return `Pending`?"
        );
        gate.open();
        require!(
            task.was_woken(),
            "A child could go on, and nothing woke the task. Do you poll each new child before you \
             return `Pending`, with the `Context` that you were given? Do you keep it in the state \
             while it is pending?"
        );
    }
    let expected = Poll::Ready(Some((7, "page at 7".to_owned())));
    require_eq!(
        task.poll(),
        expected,
        "`Fetch` must now be ready with the address and the page. Does the last arm give both? \
         Was the state put back while the download was pending?"
    );
}

/// An `.await` pauses only if it has to.
#[check(stage = 2, points = 2)]
fn ready_children_need_only_one_poll() {
    let (site, remote) = site(Some(7));
    remote.looked_up.open();
    remote.downloaded.open();
    require!(
        Task::new("fetch", fetch(site)).poll().is_ready(),
        "`Fetch` paused though no child was pending. A child that gave `Ready` owes you no wake: \
         go round again, and poll the next one."
    );
}

/// A finished child may hold a socket or a lock that the next one needs.
#[check(stage = 3, points = 1)]
fn the_lookup_is_dropped_before_the_download_is_made() {
    let (site, remote) = site(Some(7));
    remote.looked_up.open();
    let _ = Task::new("fetch", fetch(site)).poll();
    let entries = remote.log.entries();
    let first =
        entries.iter().find(|entry| ["drop lookup", "make download"].contains(&entry.as_str()));
    require!(
        first.is_some_and(|entry| entry == "drop lookup"),
        "The finished lookup was still alive when the download was made. Call `drop` on it first: \
         a variable keeps it to the end of its block.",
        "happened: {entries:?}"
    );
}
