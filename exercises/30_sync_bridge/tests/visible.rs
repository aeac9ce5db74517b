//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::io::ErrorKind;
use std::time::Instant;

use probe::{check, if_stuck, note, require, require_eq};
use probe_tokio::{ms, real_time};
use support::{Server, explained, outcome, require_a_reply, require_a_stop};

/// No `async` in sight: this is how a plain `main` would use the client.
#[check(stage = 1, points = 1, in_turns)]
fn a_plain_thread_gets_replies() {
    if_stuck(
        "A call never returned, though the connection needs only a moment. Does anything run the \
         runtime? One of the `current_thread` kind runs only inside `Runtime::block_on`, and not \
         for `spawn` or `Handle::block_on`.",
    );
    let server = Server::start();
    let client = server.client();
    require!(
        !server.task_dropped.is_open(),
        "The task that the connection spawned was gone when `connect` returned. Is the runtime \
         dropped there? The client must keep it, and use it for every call."
    );
    require_a_reply(&client, "hello");
    require_a_reply(&client, "slow");
    require_eq!(
        outcome(|| client.request("fail")),
        Err(ErrorKind::ConnectionReset),
        "The connection gave an error, and `request` did not give the same. Is it wrapped in a \
         new one?"
    );
}

#[check(stage = 1, points = 1, in_turns)]
fn the_runtime_ends_with_the_client() {
    let server = Server::start();
    let client = server.client();
    if_stuck(
        "Dropping the client never returned. Does it join a thread before telling it to stop?",
    );
    note("the client is dropped");
    drop(client);
    require_a_stop(&server);
}

/// A server hangs up on a client that does not answer its pings.
#[check(stage = 2, points = 2, in_turns)]
fn the_connections_task_runs_between_calls() {
    let server = Server::start();
    let client = server.client();
    require_a_reply(&client, "hello");
    if_stuck(
        "No call was in progress, and the connection's task never answered a ping. Is the runtime \
         of the `current_thread` kind? Its tasks run only while some thread is in its `block_on`.",
    );
    server.ping.open();
    server.pong.block();
}

#[check(stage = 3, points = 1, in_turns)]
fn a_late_reply_is_a_timeout() {
    let server = Server::start();
    let client = server.client();
    if_stuck("The server never replied, and `request_within` never gave up. Is `limit` used?");
    let start = Instant::now();
    require_eq!(
        outcome(|| client.request_within("hold", ms(20))),
        Err(ErrorKind::TimedOut),
        "The server never replied, and the error was not of the kind `TimedOut`."
    );
    require!(start.elapsed() >= ms(20), "`request_within` gave up before its limit.");
    require_a_reply(&client, "hello");
}

/// As when async code calls a library, which calls back a plain function, which uses the client.
#[check(stage = 4, points = 2, in_turns)]
fn async_code_may_call_the_client() {
    if_stuck(
        "A call from a runtime with one thread never returned. Does the work go to the caller's \
         runtime, by `Handle::try_current` or `tokio::spawn`? Its only thread is the one that waits.",
    );
    let server = Server::start();
    let mut kept = None;
    real_time(async {
        note("async code connects, and makes requests");
        let client = kept.insert(server.client());
        require_a_reply(client, "slow");
        require_eq!(
            outcome(|| client.request_within("hold", ms(5))),
            Err(ErrorKind::TimedOut),
            "In async code, a request with no reply did not end as `TimedOut`."
        );
    });
}

#[check(stage = 4, points = 1, in_turns)]
fn async_code_may_drop_the_client() {
    let server = Server::start();
    let client = server.client();
    if_stuck("In async code, dropping the client never returned. What does it wait for?");
    real_time(async {
        note("async code drops the client");
        explained(|| drop(client));
    });
    require_a_stop(&server);
}
