//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::io::Read;
use std::net::Shutdown;

use echo_server::echo;
use probe::{check, if_stuck, net, require, require_eq, spy};
use support::{HOUR, Quirk, TcpServer, connection, require_echoes};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

/// `echo` takes any stream, so it can be tested with no socket.
#[check(points = 2)]
async fn it_echoes_until_the_client_has_finished() {
    let (mut client, stream) = connection(Quirk::None);
    client.write_all(b"hello\0\xff").await.unwrap();
    client.shutdown().await.unwrap();
    let mut reply = Vec::new();
    let (echoed, _) =
        tokio::join!(spy("echo", echo(stream, HOUR)).0, client.read_to_end(&mut reply));
    require_eq!(
        reply,
        b"hello\0\xff".to_vec(),
        "The echo must be the bytes that were read, and no others. Only part of the \
         buffer is new after a read."
    );
    require_eq!(echoed.ok(), Some(7_u64), "`echo` must return the number of bytes echoed.");
}

/// Real sockets. The first client stays connected while the second is served.
#[check(points = 2)]
fn two_clients_are_served_at_once() {
    let server = TcpServer::start(2);
    let mut clients = net::connect_many(server.address, 2);
    if_stuck("A client got no echo. Write back what each read gives, without waiting for more.");
    require_echoes(&mut clients[..1], "one");
    if_stuck("The second client waited for the first. Spawn a task for each connection.");
    require_echoes(&mut clients[1..], "two");
    require_echoes(&mut clients, "three");

    if_stuck(
        "The client has finished sending, and the server never closed the \
         connection. A read of zero bytes means the end.",
    );
    let first = &mut clients[0];
    first.shutdown(Shutdown::Write).unwrap();
    require!(matches!(first.read(&mut [0]), Ok(0)), "The server sent more than it had received.");
}
