//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::io::{ErrorKind, Read};
use std::net::Shutdown;

use echo_server::echo;
use probe::{check, if_stuck, net, note, require, require_eq, spy};
use support::{HOUR, Quirk, TcpServer, connection, require_echoes};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

/// `echo` takes any stream, so it can be tested with no socket.
#[check(points = 2, stage = 1)]
async fn it_echoes_until_the_client_has_finished() {
    let (mut client, stream) = connection(Quirk::None);
    note("the client sends 7 bytes, and finishes sending");
    client.write_all(b"hello\0\xff").await.unwrap();
    client.shutdown().await.unwrap();
    let mut reply = Vec::new();
    if_stuck("The client has finished sending, and `echo` never returned. A read of 0 is the end.");
    let (echoed, _) =
        tokio::join!(spy("echo", echo(stream, HOUR)).0, client.read_to_end(&mut reply));
    require!(
        !reply.is_empty(),
        "The client sent a few bytes, and `echo` returned with none sent back. Is the write \
         awaited? Does it use `read`? `read_exact` waits for a full buffer, and fails at the end \
         of the input.",
        "it gave {echoed:?}"
    );
    require!(
        reply == b"hello\0\xff",
        "The echo must be the bytes that were read, and no others. Only part of the buffer is new \
         after a read: is just that part written?",
        "7 bytes were sent and {} came back, starting with {:?}",
        reply.len(),
        &reply[..reply.len().min(12)]
    );
    require_eq!(
        echoed.ok(),
        Some(7_u64),
        "`echo` must return the number of bytes echoed. Does it add up what each read gives?"
    );
}

/// The clock is paused, so the hour passes at once.
#[check(points = 1, stage = 2)]
async fn patience_runs_out() {
    note("a client connects, and stays silent");
    let (_client, stream) = connection(Quirk::None);
    if_stuck("A silent client was never timed out. Put a `timeout` round each read.");
    require_eq!(
        spy("echo", echo(stream, HOUR)).0.await.map_err(|error| error.kind()),
        Err(ErrorKind::TimedOut),
        "A read that waits for `patience` must end in `TimedOut`. Is the error of `timeout` \
         passed on with `?`, and not taken for the end of the input?"
    );
}

/// Real sockets. The first client stays connected while the second is served.
#[check(points = 2, stage = 3)]
fn two_clients_are_served_at_once() {
    let server = TcpServer::start(2);
    let mut clients = net::connect_many(server.address, 2);
    if_stuck(
        "`echo` works by itself, and yet the first client of `serve` got no echo. Does `serve` \
         spin, so that nothing else runs? A `select!` branch that is always ready does that, such \
         as `_ = set.join_next()` on an empty set. If not, does it accept, and run `echo`?",
    );
    require_echoes(&mut clients[..1], "one");
    if_stuck(
        "With a `limit` of 2, the second client waited for the first. Does each connection have a \
         task of its own, and are there `limit` slots?",
    );
    require_echoes(&mut clients[1..], "two");
    if_stuck(
        "Two clients had an echo each, and one of them got no second one. Does each task run the \
         whole of `echo`? Is it dropped when the next client comes?",
    );
    require_echoes(&mut clients, "three");

    if_stuck(
        "The client has finished sending, and the server never closed the connection. Is the \
         stream dropped when `echo` returns?",
    );
    let first = &mut clients[0];
    note("the first client finishes sending");
    first.shutdown(Shutdown::Write).unwrap();
    require!(
        matches!(first.read(&mut [0]), Ok(0)),
        "A client finished sending, and got more bytes or an error in place of a clean close. \
         Does anything write to the stream after `echo` has returned?"
    );
}
