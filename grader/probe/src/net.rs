//! Real TCP sockets on loopback.
//!
//! A confined check may not make a socket, so the grader makes each one and
//! passes it in. Under plain `cargo test` the same calls use the network
//! directly. Every socket starts in blocking mode.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};

use crate::link;
use crate::os::{self, Reply};
use crate::protocol::Request;

/// How many connections every system lets a listener leave unaccepted.
const BACKLOG: usize = 128;

/// A listener on a free port.
pub fn listen() -> TcpListener {
    match link::to_assistant() {
        Some(grader) => grader.ask(Request::Listen).into_socket(),
        None => {
            os::raise_open_file_limit();
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).ok()
        }
    }
    .expect("a loopback listener can be made")
}

/// A client of a listener that came from [`listen`].
pub fn connect(address: SocketAddr) -> TcpStream {
    connect_many(address, 1).remove(0)
}

/// Like [`connect`], `count` times over, and much quicker on a busy machine.
///
/// Up to 128 clients can connect before the listener accepts any. Past that,
/// the system makes them wait, so talk to the server between batches.
pub fn connect_many(address: SocketAddr, count: usize) -> Vec<TcpStream> {
    assert!(count <= BACKLOG, "at most {BACKLOG} clients can connect at once");
    let clients: Vec<Option<TcpStream>> = match link::to_assistant() {
        Some(grader) => {
            let replies = grader.ask_repeatedly(Request::Connect { port: address.port() }, count);
            replies.into_iter().map(Reply::into_socket).collect()
        }
        None => (0..count).map(|_| TcpStream::connect(address).ok()).collect(),
    };
    let ready = |client: Option<TcpStream>| {
        let client = client.expect("the listener takes a connection");
        // Otherwise a small write can wait on one of the kernel's timers.
        client.set_nodelay(true).expect("a new socket takes options");
        client
    };
    clients.into_iter().map(ready).collect()
}

/// Both ends of one connection.
pub fn pair() -> (TcpStream, TcpStream) {
    let listener = listen();
    let client = connect(listener.local_addr().expect("a listener has an address"));
    let (server, _) = listener.accept().expect("the client is waiting");
    server.set_nodelay(true).expect("a new socket takes options");
    (client, server)
}
