//! The hidden checks: callers on many threads, callers inside a runtime, and every way to end.

use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;
use std::time::Instant;

use futures::FutureExt;
use futures::future::BoxFuture;
use probe::{check, if_stuck, net, note, race, require, require_eq};
use probe_tokio::scene::{LONG, settled};
use probe_tokio::{ms, real_time};
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::task::coop::consume_budget;
use tokio::task::spawn_blocking;

use crate::visible::support::{
    Client, Line, Server, connected, explained, outcome, require_a_reply, require_a_stop,
};

/// Connects, and is then turned away.
fn require_a_refusal(server: &Server) {
    let connecting = server.connecting();
    let refused: BoxFuture<'static, io::Result<Line>> = Box::pin(async {
        connecting.await?;
        note("the server refuses the password");
        Err(ErrorKind::PermissionDenied.into())
    });
    require_eq!(
        explained(|| Client::connect(refused)).err().map(|error| error.kind()),
        Some(ErrorKind::PermissionDenied),
        "The future given to `connect` failed, and `connect` did not give that error."
    );
}

/// A client for a race scene, whose runtime makes the same choices in every run.
fn settled_client(server: &Server) -> Client {
    race::fix_the_lots(Builder::new_current_thread);
    settled(|| server.client())
}

#[check(stage = 1, points = 1, in_turns)]
fn connect_has_sockets_and_may_fail() {
    let (listener, connecting) = (net::listen(), Server::start().connecting());
    listener.set_nonblocking(true).expect("a new socket takes options");
    connected(Box::pin(async {
        require!(
            catch_unwind(|| drop(TcpListener::from_std(listener))).is_ok(),
            "The connection could not use a socket. Is the runtime built with `enable_time` alone?"
        );
        connecting.await
    }));
    if_stuck("The future given to `connect` failed, and `connect` never returned. Who is told?");
    require_a_refusal(&Server::start());
}

#[check(stage = 2, points = 1, in_turns)]
fn a_slow_call_holds_up_no_other() {
    let server = Server::start();
    let client = server.client();
    if_stuck(
        "One thread was waiting for a reply, and another's call never returned. Is a lock held \
         for the whole call, or does one loop await each request before it takes the next?",
    );
    thread::scope(|scope| {
        scope.spawn(|| require_a_reply(&client, "hold"));
        server.holding.block();
        require_a_reply(&client, "hello");
        server.release.open();
    });
}

#[check(stage = 2, points = 1, in_turns)]
fn a_panic_ends_only_its_own_call() {
    let client = Server::start().client();
    let replies =
        |line| matches!(catch_unwind(AssertUnwindSafe(|| client.request(line))), Ok(Ok(_)));
    if_stuck(
        "A request panicked, and a call was left waiting. Is the sender of its reply kept \
         somewhere? If only the task has it, a panic drops it and ends the wait.",
    );
    require!(!replies("panic"), "A request panicked, and its call gave `Ok`.");
    require!(
        replies("hello"),
        "After one request had panicked, the next failed too. Did the panic end a loop that \
         serves them all, or poison a lock? Make each request a task."
    );
}

#[check(stage = 2, points = 1, seconds = 10)]
fn two_calls_may_meet() {
    if_stuck("Two threads each made a request, and one never got its reply.");
    race::explore_briefly(|| {
        let client = settled_client(&Server::start());
        let ask = |line| require_a_reply(&client, line);
        race::two(("ask for cats", || ask("cats")), ("ask for dogs", || ask("dogs")));
        race::end_the_scene();
    });
}

#[check(stage = 3, points = 1, in_turns)]
fn a_reply_in_time_is_given_at_once() {
    let client = Server::start().client();
    if_stuck("The reply came at once, and `request_within` went on waiting.");
    let start = Instant::now();
    for (line, expected) in [("slow", Ok("SLOW".into())), ("fail", Err(ErrorKind::ConnectionReset))]
    {
        require_eq!(
            outcome(|| client.request_within(line, LONG)),
            expected,
            "The connection answered in time, and `request_within` gave something else. There are \
             two layers of `Result`: is only the outer one taken for a timeout?"
        );
    }
    require!(start.elapsed() < LONG, "The reply came at once, and the call waited out its limit.");
}

#[check(stage = 3, points = 1, in_turns)]
fn a_timeout_cancels_the_request() {
    let server = Server::start();
    let client = server.client();
    let _ = outcome(|| client.request_within("hold", ms(20)));
    note("the call has given up");
    if_stuck(
        "The call timed out, and its request was never dropped. Does only the caller stop waiting, \
         by `recv_timeout` or a `timeout` on a `JoinHandle`? The task then runs on.",
    );
    // On a busy machine the limit can pass before the request has begun.
    if server.holding.is_open() {
        server.hold_dropped.block();
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn a_reply_may_meet_its_deadline() {
    if_stuck("A reply came just as its limit passed, and a call never returned.");
    race::explore_briefly(|| {
        let client = settled_client(&Server::start());
        let first = outcome(|| client.request_within("slow", ms(2)));
        require!(
            first == Ok("SLOW".into()) || first == Err(ErrorKind::TimedOut),
            "A reply came just as its limit passed, and the call gave neither it nor `TimedOut`."
        );
        race::calmly(|| require_a_reply(&client, "next"));
        race::end_the_scene();
    });
}

#[check(stage = 4, points = 1, in_turns)]
fn the_client_outlives_its_callers_runtime() {
    let server = Server::start();
    let runtime = Builder::new_current_thread().enable_all().build().expect("it can start");
    let far_end = server.clone();
    let job = move || {
        let client = far_end.client();
        require_a_reply(&client, "slow");
        client
    };
    if_stuck("A call from `spawn_blocking` never returned.");
    let client = runtime.block_on(async { spawn_blocking(job).await });
    let client = client.unwrap_or_else(|error| resume_unwind(error.into_panic()));
    note("the runtime of the caller shuts down");
    drop(runtime);
    require!(
        !server.task_dropped.is_open(),
        "The client was made in `spawn_blocking`, and its task ended with that caller's runtime. \
         Does `connect` borrow one with `Handle::try_current`? Always start your own."
    );
    require_a_reply(&client, "slow");
}

#[check(stage = 4, points = 1, in_turns)]
fn async_code_may_fail_to_connect() {
    let server = Server::start();
    if_stuck("In async code, a `connect` that failed never returned.");
    real_time(async { require_a_refusal(&server) });
    require_a_stop(&server);
}

#[check(stage = 4, points = 1, in_turns)]
fn a_task_with_no_budget_left_may_call() {
    let client = Server::start().client();
    if_stuck(
        "A task had spent its budget, as 128 calls in a row can, and its next call never returned. \
         Do you wait for a tokio handle or channel with the `block_on` of `futures`? Those are \
         pending until the task yields, which it cannot. Wait on a channel of `std`.",
    );
    real_time(async {
        note("the caller's task spends its budget");
        for _ in 0..200 {
            consume_budget().now_or_never();
        }
        require_a_reply(&client, "hello");
    });
}

#[check(stage = 4, points = 1, seconds = 10)]
fn a_drop_may_meet_the_connections_task() {
    race::explore_briefly(|| {
        let server = Server::start();
        let client = settled_client(&server);
        if_stuck(
            "The client was dropped while its task was being woken, and the drop never ended.",
        );
        race::two(("drop", || drop(client)), ("ping", || server.ping.open()));
        require_a_stop(&server);
    });
}
