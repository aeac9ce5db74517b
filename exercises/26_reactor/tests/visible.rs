//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::io::Write;
use std::sync::mpsc;
use std::thread;

use probe::threads::until_asleep;
use probe::{Task, check, if_stuck, net, note, require, require_eq};
use reactor::Reactor;
use support::{connection, read_byte, run, settle, turn_until};

/// The read comes first, and the data later.
#[check(points = 2, stage = 1)]
fn data_wakes_the_reader() {
    let mut reactor = Reactor::new().unwrap();
    let (mut client, socket) = connection(&reactor.handle());
    let mut reader = read_byte("reader", &socket);
    if_stuck(
        "A `turn` with a timeout of zero, or a poll with nothing to read, never returned. Does \
         `turn` pass its timeout on? Does `poll_io` return after `WouldBlock`?",
    );
    settle(&mut reactor, &mut reader);

    note("the peer sends a byte");
    client.write_all(b"x").unwrap();
    if_stuck(
        "Data arrived, and `turn` never woke the reader. Is the socket registered, with the \
         registry of the very `Poll` that `turn` waits in, and is the waker stored under the \
         token that its events have? Does `turn` call `wake` on the waker that it finds there?",
    );
    turn_until(&mut reactor, &|| reader.was_woken());
    if_stuck(
        "The reader was woken for its data, and its next poll went on waiting. Does every poll \
         try the operation?",
    );
    require_eq!(
        run(&mut reactor, &mut reader),
        Some(b'x'),
        "The read must give the data. Does `poll_io` return what the operation gives?"
    );
}

/// Three clients connect, and one event may be all that says so.
#[check(points = 1)]
fn a_listener_accepts_every_client() {
    let mut reactor = Reactor::new().unwrap();
    let listener = net::listen();
    note("three clients connect, and then the listener is registered");
    let _clients = [(); 3].map(|()| net::connect(listener.local_addr().unwrap()));
    listener.set_nonblocking(true).unwrap();
    let listener = reactor.handle().register(mio::net::TcpListener::from_std(listener)).unwrap();
    if_stuck(
        "Clients are waiting, and so is `accept`, though no further event will come. An event \
         reports a change, not what is left. Does `poll_io` wait only after `WouldBlock`?",
    );
    for _ in 0..3 {
        run(&mut reactor, &mut Task::new("accept", listener.accept())).expect("`accept` succeeds");
    }
}

/// Four readers wait, and data comes for three.
#[check(points = 1, stage = 2)]
fn each_event_reaches_its_own_socket() {
    let mut reactor = Reactor::new().unwrap();
    let handle = reactor.handle();
    // Sockets come and go, as a token must not be that of one that is still here.
    let mut connections = Vec::from([(); 3].map(|()| connection(&handle)));
    note("drop the first socket");
    connections.remove(0);
    connections.extend([(); 2].map(|()| connection(&reactor.handle())));
    let mut readers: Vec<_> = connections.iter().map(|both| read_byte("reader", &both.1)).collect();
    readers.iter_mut().for_each(|reader| settle(&mut reactor, reader));
    readers.iter_mut().for_each(|reader| _ = reader.run_until_stalled());

    if_stuck(
        "Data arrived on several sockets, and not every reader was woken. Does each \
         socket have a token of its own, and is every event handled?",
    );
    note("data arrives for every reader but the first");
    for (client, _) in &connections[1..] {
        (&*client).write_all(b"x").unwrap();
    }
    turn_until(&mut reactor, &|| readers[1..].iter().all(Task::was_woken));
    require!(
        !readers[0].was_woken(),
        "A task was woken when data arrived only on other sockets. Does `turn` wake only the \
         entry of each event's token?"
    );
}

/// The reactor has a thread to itself, which sleeps in `turn`.
#[check(points = 1, stage = 3, in_turns)]
fn a_socket_can_be_used_while_a_turn_sleeps() {
    let mut reactor = Reactor::new().unwrap();
    let (handle, (_client, old)) = (reactor.handle(), connection(&reactor.handle()));
    note("another thread calls `turn(None)`");
    let (start, started) = mpsc::channel();
    thread::spawn(move || {
        start.send(()).unwrap();
        while reactor.turn(None).is_ok() {}
    });
    // A thread that still waits for its first turn on a core can look asleep.
    started.recv().unwrap();
    require!(
        until_asleep(),
        "With nothing to report, `turn(None)` keeps running. It must sleep. Does it pass `None` \
         on to mio? Is a socket registered anew on each turn?"
    );
    if_stuck(
        "One thread slept in `turn`, and another could not register, poll or drop a socket. Is a \
         lock held during the wait for events?",
    );
    let (_client, new) = connection(&handle);
    let _ = read_byte("reader", &new).poll();
    note("drop a socket");
    drop(old);
}
