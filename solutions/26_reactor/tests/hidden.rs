//! The hidden checks: one for each rule of the lesson.

use std::future::poll_fn;
use std::io::{self, ErrorKind, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::Context;
use std::thread;
use std::time::{Duration, Instant};

use mio::event::Source;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};
use probe::threads::{started_during, until_asleep};
use probe::{CountingWaker, Log, Task, check, if_stuck, require, require_eq};
use reactor::{Async, Direction, Reactor};

use crate::visible::support::{connection, read_byte, run, settle, turn_until};

/// Turns `reactor` on another thread, which is asleep when this returns.
fn turn_in_the_background(mut reactor: Reactor) {
    thread::spawn(move || while reactor.turn(None).is_ok() {});
    require!(until_asleep(), "`turn(None)` keeps returning with nothing to report. It must sleep.");
}

#[check(points = 2)]
fn one_event_is_enough_for_all_that_has_come() {
    let mut reactor = Reactor::new().unwrap();
    let (mut client, socket) = connection(&reactor.handle());
    client.write_all(b"abcdefgh").unwrap();
    if_stuck(
        "Bytes are waiting, and no further event will come. An event reports a \
         change, not what is left: wait again only after `WouldBlock`.",
    );
    for byte in *b"abcdefgh" {
        require_eq!(
            run(&mut reactor, &mut read_byte("reader", &socket)),
            Some(byte),
            "Bytes were lost."
        );
    }
}

/// A task that writes for as long as there is room.
fn flood<'a>(socket: &'a Async<TcpStream>, sent: &'a AtomicUsize) -> Task<'a, ()> {
    Task::new("writer", async {
        let block = vec![0; 1 << 18];
        loop {
            sent.fetch_add(socket.write(&block).await.expect("a write succeeds"), SeqCst);
        }
    })
}

#[check(points = 3)]
fn a_reader_and_a_writer_wait_on_one_socket() {
    for both_in_one_event in [false, true] {
        let mut reactor = Reactor::new().unwrap();
        let (mut client, socket) = connection(&reactor.handle());
        let sent = AtomicUsize::new(0);
        let (mut reader, mut writer) = (read_byte("reader", &socket), flood(&socket, &sent));
        settle(&mut reactor, &mut reader);
        settle(&mut reactor, &mut writer);
        if reader.was_woken() {
            let _ = reader.run_until_stalled();
        }

        client.write_all(b"x").unwrap();
        if both_in_one_event {
            if_stuck(
                "One event said both readable and writable, and only one of the two was woken.",
            );
        } else {
            if_stuck(
                "Data arrived, and the reader was not woken: the writer's waker has replaced \
                 it. Keep a waker for each direction.",
            );
            turn_until(&mut reactor, &|| reader.was_woken());
            run(&mut reactor, &mut reader);
            let _ = writer.run_until_stalled();
            if_stuck(
                "There is room to write, and the writer was not woken. Register for both \
                 directions, and keep a waker for each.",
            );
        }
        let (mut left, mut block) = (sent.load(SeqCst), vec![0; 1 << 18]);
        while left > 0 {
            left -= client.read(&mut block).unwrap();
        }
        turn_until(&mut reactor, &|| {
            writer.was_woken() && (!both_in_one_event || reader.was_woken())
        });
    }
}

#[check(points = 3)]
fn an_event_just_after_would_block_is_not_lost() {
    let reactor = Reactor::new().unwrap();
    let (mut client, socket) = connection(&reactor.handle());
    turn_in_the_background(reactor);
    // One byte first, as an answer may try nothing until it has seen an event.
    client.write_all(b"a").unwrap();
    if_stuck("Data arrived, and the reader was never woken.");
    let _ = until_asleep();
    read_byte("first", &socket).finish();

    let mut unsent = Some(b"b");
    let mut read = |mut tcp: &TcpStream| {
        let result = tcp.read(&mut [0]);
        if let Some(byte) = unsent.take() {
            client.write_all(byte).unwrap();
            let _ = until_asleep();
        }
        result
    };
    if_stuck(
        "The event came between your failed read and your wait, and was lost. Store \
         the waker first, or remember the event and try again.",
    );
    let raced = poll_fn(|context| socket.poll_io(Direction::Read, context, &mut read));
    require_eq!(Task::new("raced", raced).finish().ok(), Some(1), "The read must give the byte.");
}

#[check(points = 1)]
fn a_close_wakes_the_latest_waker() {
    let mut reactor = Reactor::new().unwrap();
    let (client, socket) = connection(&reactor.handle());
    let mut reader = read_byte("reader", &socket);
    settle(&mut reactor, &mut reader);
    reader.replace_waker();
    let _ = reader.run_until_stalled();
    drop(client);
    if_stuck(
        "The peer closed, and the waker of the latest poll was not woken. Replace \
         the waker on every poll.",
    );
    turn_until(&mut reactor, &|| reader.was_woken());
    require_eq!(run(&mut reactor, &mut reader), None, "At the end of the input, a read gives 0.");
    #[cfg(unix)]
    close_pipes(&mut reactor);
}

/// Linux calls a closed socket readable and writable, and a closed pipe neither.
#[cfg(unix)]
fn close_pipes(reactor: &mut Reactor) {
    use mio::unix::pipe::{self, Receiver, Sender};

    if_stuck(
        "The other end of a pipe closed, and the task was not woken. Such an event may be \
         neither readable nor writable: look at whether it says closed, too.",
    );
    let (sender, receiver) = pipe::new().unwrap();
    let receiver = reactor.handle().register(receiver).expect("`register` takes a pipe");
    let read = |mut pipe: &Receiver| pipe.read(&mut [0]);
    let mut reader =
        Task::new("reader", poll_fn(|context| receiver.poll_io(Direction::Read, context, read)));
    settle(reactor, &mut reader);
    drop(sender);
    turn_until(reactor, &|| reader.was_woken());

    let (mut sender, receiver) = pipe::new().unwrap();
    while sender.write(&[0; 4096]).is_ok() {}
    let sender = reactor.handle().register(sender).expect("`register` takes a pipe");
    let write = |mut pipe: &Sender| pipe.write(&[0; 4096]);
    let mut writer =
        Task::new("writer", poll_fn(|context| sender.poll_io(Direction::Write, context, write)));
    settle(reactor, &mut writer);
    drop(receiver);
    turn_until(reactor, &|| writer.was_woken());
}

#[check(points = 2)]
fn each_event_reaches_its_own_socket() {
    let mut reactor = Reactor::new().unwrap();
    let handle = reactor.handle();
    // Sockets come and go, as a token must not be that of one that is still here.
    let mut connections = Vec::from([(); 3].map(|()| connection(&handle)));
    connections.remove(0);
    connections.extend([(); 2].map(|()| connection(&reactor.handle())));
    let mut readers: Vec<_> = connections.iter().map(|both| read_byte("reader", &both.1)).collect();
    readers.iter_mut().for_each(|reader| settle(&mut reactor, reader));
    readers.iter_mut().for_each(|reader| _ = reader.run_until_stalled());

    if_stuck(
        "Data arrived on several sockets, and not every reader was woken. Does each \
         socket have a token of its own, and is every event handled?",
    );
    for (client, _) in &connections[1..] {
        (&*client).write_all(b"x").unwrap();
    }
    turn_until(&mut reactor, &|| readers[1..].iter().all(Task::was_woken));
    require!(
        !readers[0].was_woken(),
        "A task was woken by the events of other sockets. Look up each event's token."
    );
}

#[check(points = 1)]
fn errors_come_through_and_interruptions_do_not() {
    let mut reactor = Reactor::new().unwrap();
    let (_client, socket) = connection(&reactor.handle());
    let mut errors =
        [ErrorKind::Interrupted, ErrorKind::Interrupted, ErrorKind::BrokenPipe].into_iter();
    let mut fail = |_: &TcpStream| match errors.next() {
        Some(kind) => Err(kind.into()),
        None => Ok(()),
    };
    let diagnosis = "`poll_io` must try again after `Interrupted`, and return any other error \
                     but `WouldBlock`.";
    if_stuck(diagnosis);
    let write = poll_fn(|context| socket.poll_io(Direction::Write, context, &mut fail));
    let result: io::Result<()> = run(&mut reactor, &mut Task::new("write", write));
    require_eq!(result.map_err(|error| error.kind()), Err(ErrorKind::BrokenPipe), diagnosis);
}

#[check(points = 1)]
fn a_sleeping_turn_holds_up_nobody() {
    // Lets the test harness finish starting threads of its own.
    let _ = until_asleep();
    let mut made = None;
    let threads = started_during(|| {
        let mut reactor = Reactor::new().unwrap();
        let idle = connection(&reactor.handle());
        settle(&mut reactor, &mut read_byte("idle", &idle.1));
        made = Some((reactor, idle));
    });
    require!(threads == 0, "The reactor started a thread. Whoever owns it calls `turn`.");
    // Bound apart, so that the socket goes first and its peer's close is no event.
    let (mut reactor, (_peer, _idle)) = made.unwrap();
    let timeout = Duration::from_millis(2);
    let slept = (0..5).any(|_| {
        let start = Instant::now();
        reactor.turn(Some(timeout)).is_ok() && start.elapsed() >= timeout / 2
    });
    require!(slept, "With nothing to report, `turn` must sleep until its timeout.");

    let handle = reactor.handle();
    turn_in_the_background(reactor);
    if_stuck(
        "A socket could not be used while another thread slept in `turn`. Hold no \
         lock while you wait for events.",
    );
    let (mut client, socket) = Lagging::pair();
    let socket = handle.register(socket).expect("`register` takes a socket");
    client.write_all(b"x").unwrap();
    let _ = until_asleep();
    let read = |socket: &Lagging| socket.0.lock().unwrap().read(&mut [0]);
    let reader = poll_fn(|context| socket.poll_io(Direction::Read, context, read));
    let _ = Task::new("reader", reader).finish();
}

/// A source that logs what mio is asked to do with it, and may refuse.
struct Logged {
    log: Log,
    refuses: bool,
}

impl Source for Logged {
    fn register(&mut self, _: &Registry, _: Token, _: Interest) -> io::Result<()> {
        self.log.push("register");
        if self.refuses { Err(ErrorKind::OutOfMemory.into()) } else { Ok(()) }
    }

    fn reregister(&mut self, _: &Registry, _: Token, _: Interest) -> io::Result<()> {
        Ok(())
    }

    fn deregister(&mut self, _: &Registry) -> io::Result<()> {
        self.log.push("deregister");
        Ok(())
    }
}

/// A socket whose events come at the two worst moments. A sleeping `turn` gets
/// the first before `register` has returned. And it stays registered after its
/// drop, which stands in for an event that the kernel gave out just before.
#[derive(Clone)]
struct Lagging(Arc<Mutex<TcpStream>>);

impl Lagging {
    fn pair() -> (std::net::TcpStream, Self) {
        let (client, socket) = probe::net::pair();
        socket.set_nonblocking(true).unwrap();
        (client, Self(Arc::new(Mutex::new(TcpStream::from_std(socket)))))
    }
}

impl Source for Lagging {
    fn register(&mut self, to: &Registry, token: Token, interest: Interest) -> io::Result<()> {
        self.0.lock().unwrap().register(to, token, interest)?;
        let _ = until_asleep();
        Ok(())
    }

    fn reregister(&mut self, to: &Registry, token: Token, interest: Interest) -> io::Result<()> {
        self.0.lock().unwrap().reregister(to, token, interest)
    }

    fn deregister(&mut self, _: &Registry) -> io::Result<()> {
        Ok(())
    }
}

#[check(points = 2)]
fn a_dropped_source_leaves_nothing_behind() {
    let (mut reactor, log) = (Reactor::new().unwrap(), Log::new());
    let handle = reactor.handle();
    let source = handle.register(Logged { log: log.clone(), refuses: false }).unwrap();
    let other = handle.register(Logged { log: Log::new(), refuses: false }).unwrap();
    require_eq!(handle.sources(), 2_usize, "`sources` must count the registered sources.");
    let waker = CountingWaker::new("waiter");
    for direction in [Direction::Read, Direction::Write] {
        let context = &mut Context::from_waker(waker.waker());
        let _ = source.poll_io::<()>(direction, context, |_| Err(ErrorKind::WouldBlock.into()));
    }
    drop((source, other));
    require!(
        handle.sources() == 0 && waker.clones() == 0,
        "A dropped source left its entry or its wakers behind, so the reactor grows \
         with every connection."
    );
    log.require(
        &["register", "deregister"],
        "A dropped source must be deregistered from mio, once.",
    );

    let refused = handle.register(Logged { log, refuses: true }).err().map(|error| error.kind());
    require_eq!(refused, Some(ErrorKind::OutOfMemory), "`register` must return mio's error.");
    require!(handle.sources() == 0, "A failed registration left its entry behind.");

    let (_client, socket) = Lagging::pair();
    drop(handle.register(socket.clone()));
    // The socket has room to write, so there is an event.
    let turn = catch_unwind(AssertUnwindSafe(|| reactor.turn(Some(Duration::ZERO))));
    require!(
        matches!(turn, Ok(Ok(()))) && handle.sources() == 0,
        "An event came for a source that had just been dropped. `turn` must skip a \
         token that has no entry."
    );
}
