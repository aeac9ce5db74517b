//! Registered sockets, and the smallest executor that can use a reactor.

use std::io::ErrorKind;
use std::net;
use std::task::Poll;
use std::time::Duration;

use mio::net::TcpStream;
use probe::{Task, note, require};
use reactor::{Async, Handle, Reactor};

/// A blocking client, and the other end of its connection, registered.
pub fn connection(handle: &Handle) -> (net::TcpStream, Async<TcpStream>) {
    let (client, server) = probe::net::pair();
    server.set_nonblocking(true).unwrap();
    note("register a socket");
    (client, handle.register(TcpStream::from_std(server)).expect("`register` takes a socket"))
}

/// A task that reads one byte, or gives `None` at the end of the input.
pub fn read_byte<'a>(name: &str, socket: &'a Async<TcpStream>) -> Task<'a, Option<u8>> {
    Task::new(name, async {
        let mut byte = [0];
        socket.read(&mut byte).await.is_ok_and(|count| count == 1).then_some(byte[0])
    })
}

/// Polls `task` to its end, and turns the reactor until each wake.
pub fn run<T>(reactor: &mut Reactor, task: &mut Task<'_, T>) -> T {
    loop {
        if let Poll::Ready(output) = task.run_until_stalled() {
            return output;
        }
        turn_until(reactor, &|| task.was_woken());
    }
}

/// Lets `Interrupted` pass: the lesson leaves it open, and a signal of the grader's can cause it.
fn turn(reactor: &mut Reactor, timeout: Option<Duration>) {
    note(format!("call `turn({timeout:?})`"));
    if let Err(error) = reactor.turn(timeout) {
        require!(
            error.kind() == ErrorKind::Interrupted,
            "`turn` failed. Does it take a timeout, or an event with no entry, for an error?",
            "{error}"
        );
    }
}

pub fn turn_until(reactor: &mut Reactor, done: &dyn Fn() -> bool) {
    for _ in 0..10_000 {
        if done() {
            return;
        }
        turn(reactor, None);
    }
    probe::fail!(
        "`turn` keeps returning, and the task that waits is never woken. Does it wait in `poll`, \
         and then call the wakers of the events?"
    );
}

/// Handles the events so far, and leaves `task` waiting for a new one.
pub fn settle<T>(reactor: &mut Reactor, task: &mut Task<'_, T>) {
    for _ in 0..3 {
        turn(reactor, Some(Duration::ZERO));
        require!(
            task.run_until_stalled().is_pending(),
            "The operation could only give `WouldBlock`, so `poll_io` must be `Pending`. Is that \
             kind of error told apart from the others?"
        );
    }
}
