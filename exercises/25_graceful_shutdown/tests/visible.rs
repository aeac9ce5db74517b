//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use graceful_shutdown::signal;
use probe::{Task, check, note, require, require_eq};
use probe_tokio::pause;
use support::{GRACE, REQUESTED_EARLY, Server};

#[check(points = 1, stage = 1)]
async fn the_signal_reaches_every_clone() {
    let (trigger, shutdown) = signal();
    let clone = shutdown.clone();
    let mut tasks = [Task::new("a", shutdown.requested()), Task::new("b", clone.requested())];
    for task in &mut tasks {
        require!(task.run_until_stalled().is_pending(), REQUESTED_EARLY);
    }
    note("fire the signal");
    trigger.fire();
    pause(1).await;
    for task in &mut tasks {
        require!(
            task.was_woken() && task.run_until_stalled().is_ready(),
            "The trigger was fired, and not every waiting task heard of it. Do both ends belong \
             to one channel, and does `fire` reach every waiter?"
        );
    }
}

#[check(points = 1, stage = 2)]
async fn connections_run_side_by_side() {
    let (server, _trigger) = Server::start();
    let _clients = [server.client(&[("slow", 30), ("next", 5)]), server.client(&[("quick", 10)])];
    pause(40).await;
    server.finished.require(
        &["quick is done", "slow is done", "next is done"],
        "Connections must run at the same time, and the requests of each one in turn. Does each \
         have a spawned task, which loops and awaits every request?",
    );
}

/// The deploy comes in the middle of a payment.
#[check(points = 2, stage = 3)]
async fn a_request_in_flight_finishes() {
    let (mut server, trigger) = Server::start();
    let _clients = [server.client(&[("pay", 300)]), server.client(&[("look", 200)])];
    pause(100).await;
    note("fire the signal");
    trigger.fire();
    let (aborted, took) = server.stopped().await;
    server.finished.require(
        &["look is done", "pay is done"],
        "Two requests had begun at the signal, and did not both finish. Is one dropped in flight? \
         Race the signal against the wait for a request, not against the request, and wait for \
         the tasks.",
    );
    require!(
        took == 200,
        "`serve` must return 0 as soon as the last request has ended, here 200 ms after the \
         signal. Does it wait out `grace`? Does each connection's task watch the signal, and see \
         it after a request too?",
        "it returned {aborted} after {took} ms"
    );
    require_eq!(
        aborted,
        0,
        "Every request finished, and `serve` did not return 0. Does it count tasks that ended by \
         themselves?"
    );
}

/// Two requests would take an hour, and the orchestrator will not wait.
#[check(points = 2, stage = 4)]
async fn the_deadline_aborts_what_is_left() {
    let (mut server, trigger) = Server::start();
    let _clients = [3_600_000, 150, 3_600_000].map(|time| server.client(&[("work", time)]));
    pause(100).await;
    note("fire the signal");
    trigger.fire();
    let (aborted, took) = server.stopped().await;
    require!(
        took == GRACE,
        "`grace` after the signal, here 1,000 ms, `serve` must abort the requests that are left. \
         Is there one deadline for all, counted from the signal?",
        "it returned after {took} ms"
    );
    require_eq!(
        aborted,
        2,
        "`serve` stopped at the deadline, and did not return the number of requests that it \
         aborted. Does it count after the finished tasks are joined, and before `shutdown` \
         empties the set?"
    );
}
