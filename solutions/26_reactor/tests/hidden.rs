//! The hidden checks: one for each rule of the lesson.

use std::future::poll_fn;
use std::io::{self, ErrorKind, Read, Write};
use std::net;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Context;
use std::time::{Duration, Instant};

use mio::event::Source;
use mio::net::TcpStream;
use mio::{Interest, Registry, Token};
use probe::threads::{started_during, until_idle};
use probe::{CountingWaker, Log, Task, check, fail, if_stuck, note, race, require, require_eq};
use reactor::{Async, Direction, Handle, Reactor};

use crate::visible::support::{connection, read_byte, run, settle, turn_until};

#[check(points = 1, stage = 1)]
fn one_event_is_enough_for_all_that_has_come() {
    let mut reactor = Reactor::new().unwrap();
    let (mut client, socket) = connection(&reactor.handle());
    note("the peer sends eight bytes");
    client.write_all(b"abcdefgh").unwrap();
    if_stuck(
        "Bytes are waiting, and so is the reader, though no further event will come. An event \
         reports a change, not what is left. Does `poll_io` wait only after `WouldBlock`?",
    );
    for byte in *b"abcdefgh" {
        require_eq!(
            run(&mut reactor, &mut read_byte("reader", &socket)),
            Some(byte),
            "Eight bytes were read one at a time, and a read did not give the next one. Does \
             `poll_io` return the first result that is no `WouldBlock`?"
        );
    }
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
        but `WouldBlock`. Is the operation in a loop, with an arm for each of the three?";
    if_stuck(diagnosis);
    note("the operation will give `Interrupted` twice, then `BrokenPipe`");
    let write = poll_fn(|context| socket.poll_io(Direction::Write, context, &mut fail));
    let result: io::Result<()> = run(&mut reactor, &mut Task::new("write", write));
    require_eq!(result.map_err(|error| error.kind()), Err(ErrorKind::BrokenPipe), diagnosis);
}

#[check(points = 1)]
fn an_idle_turn_sleeps_until_its_timeout() {
    if_stuck(
        "With nothing to report, `turn` did not return when its timeout was over. Does it pass \
         `timeout` on to mio, and wait just once?",
    );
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
    note(format!("call `turn` with a timeout of {timeout:?}"));
    let slept = (0..5).any(|_| {
        let start = Instant::now();
        reactor.turn(Some(timeout)).is_ok() && start.elapsed() >= timeout / 2
    });
    require!(
        slept,
        "With nothing to report, `turn` must sleep until its timeout. Does it pass `timeout` on \
         to mio? Is a socket registered anew on each turn?"
    );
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

#[check(points = 2, stage = 2)]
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

        note("the peer sends a byte");
        client.write_all(b"x").unwrap();
        if both_in_one_event {
            if_stuck(
                "A socket became readable and writable at once, and its two tasks were not both \
                 woken. Can one event wake both directions?",
            );
        } else {
            if_stuck(
                "A reader and a writer waited on one socket. Data arrived, and the reader was not \
                 woken. Is there a waker for each direction? Does a readable event wake the one \
                 that `poll_io` stored for `Direction::Read`?",
            );
            turn_until(&mut reactor, &|| reader.was_woken());
            run(&mut reactor, &mut reader);
            let _ = writer.run_until_stalled();
            if_stuck(
                "There is room to write, and the writer was not woken. Is the socket registered \
                 for both directions? Does `turn` look at both, with a waker for each?",
            );
        }
        let (mut left, mut block) = (sent.load(SeqCst), vec![0; 1 << 18]);
        note("the peer reads everything, which makes room to write");
        while left > 0 {
            left -= client.read(&mut block).unwrap();
        }
        turn_until(&mut reactor, &|| {
            writer.was_woken() && (!both_in_one_event || reader.was_woken())
        });
    }
}

#[check(points = 1)]
fn a_close_wakes_the_latest_waker() {
    let mut reactor = Reactor::new().unwrap();
    let (client, socket) = connection(&reactor.handle());
    let mut reader = read_byte("reader", &socket);
    settle(&mut reactor, &mut reader);
    reader.replace_waker();
    let _ = reader.run_until_stalled();
    note("the peer closes");
    drop(client);
    if_stuck(
        "The reader was polled again with a new waker. The peer then closed, and that waker was \
         not woken. Is the waker replaced on every poll? Does a close wake the reader?",
    );
    turn_until(&mut reactor, &|| reader.was_woken());
    if_stuck(
        "The reader was woken when its peer closed, and its next poll went on waiting. Does every \
         poll try the operation?",
    );
    require_eq!(
        run(&mut reactor, &mut reader),
        None,
        "At the end of the input, a read gives 0. Does `poll_io` return that result as it is?"
    );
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
    note("the other end of the pipe closes");
    drop(sender);
    turn_until(reactor, &|| reader.was_woken());

    let (mut sender, receiver) = pipe::new().unwrap();
    while sender.write(&[0; 4096]).is_ok() {}
    let sender = reactor.handle().register(sender).expect("`register` takes a pipe");
    let write = |mut pipe: &Sender| pipe.write(&[0; 4096]);
    let mut writer =
        Task::new("writer", poll_fn(|context| sender.poll_io(Direction::Write, context, write)));
    settle(reactor, &mut writer);
    note("the other end of the pipe closes");
    drop(receiver);
    turn_until(reactor, &|| writer.was_woken());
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

#[check(points = 2)]
fn a_dropped_source_leaves_nothing_behind() {
    let (mut reactor, log) = (Reactor::new().unwrap(), Log::new());
    let handle = reactor.handle();
    let source = handle.register(Logged { log: log.clone(), refuses: false }).unwrap();
    let other = handle.register(Logged { log: Log::new(), refuses: false }).unwrap();
    require_eq!(
        handle.sources(),
        2_usize,
        "`sources` must count the registered sources. Does `register` add an entry, and does the \
         `Drop` of `Async` remove it?"
    );
    let waker = CountingWaker::new("waiter");
    for direction in [Direction::Read, Direction::Write] {
        let context = &mut Context::from_waker(waker.waker());
        let _ = source.poll_io::<()>(direction, context, |_| Err(ErrorKind::WouldBlock.into()));
    }
    note("drop two sources, one with a waker in each direction");
    drop((source, other));
    require!(
        handle.sources() == 0 && waker.clones() == 0,
        "A dropped source left its entry or its wakers behind, so the reactor grows with every \
         connection. Does `Async` have a `Drop` that removes them?"
    );
    log.require(
        &["register", "deregister"],
        "A dropped source must be deregistered from mio, once. Does the `Drop` of `Async` call \
         `deregister`?",
    );

    note("register a source that mio refuses");
    let refused = handle.register(Logged { log, refuses: true }).err().map(|error| error.kind());
    require_eq!(
        refused,
        Some(ErrorKind::OutOfMemory),
        "`register` must return mio's error. Is it ignored, or replaced with another?"
    );
    require!(
        handle.sources() == 0,
        "A failed registration left its entry behind. Is the entry removed again before the error \
         is returned?"
    );

    let (_client, wire) = wire();
    let socket = Scripted::on(&wire, 1);
    note("drop a source whose event is on its way, and call `turn`");
    drop(handle.register(socket.clone()));
    let turn = catch_unwind(AssertUnwindSafe(|| reactor.turn(Some(Duration::ZERO))));
    require!(
        matches!(turn, Ok(Ok(()))) && handle.sources() == 0,
        "An event came for a source that had just been dropped, and `turn` panicked, failed or \
         made an entry for it. It must skip a token that has no entry."
    );
}

const NOT_WOKEN: &str = "A socket became ready, and its task was left waiting: the waker of its \
    latest poll was not woken, or the next poll did not try the operation. Can `turn` handle the \
    event after the operation's `WouldBlock`, and before the waker is stored? Can one thread \
    overwrite what another has just stored?";

/// A client, and the other end of its connection, which can be both read and written.
fn wire() -> (net::TcpStream, net::TcpStream) {
    let (mut client, wire) = probe::net::pair();
    client.write_all(b"x").unwrap();
    wire.peek(&mut [0]).unwrap();
    wire.set_nonblocking(true).unwrap();
    (client, wire)
}

/// A socket that is ready when the check says so. It gives an event by registering a [`wire`]
/// anew. An event may follow `deregister`, like one that the kernel gave out just before.
#[derive(Clone)]
struct Scripted(Arc<Mutex<Script>>);

struct Script {
    wire: TcpStream,
    watcher: Option<(Registry, Token, Interest)>,
    /// How many operations can succeed, in each direction.
    ready: [usize; 2],
}

impl Scripted {
    fn on(wire: &net::TcpStream, bytes: usize) -> Self {
        let wire = TcpStream::from_std(wire.try_clone().unwrap());
        Self(Arc::new(Mutex::new(Script { wire, watcher: None, ready: [bytes, 0] })))
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap()
    }
}

impl Script {
    fn announce(&mut self) -> io::Result<()> {
        let Some((registry, token, interest)) = &self.watcher else { return Ok(()) };
        let [read, write] = self.ready.map(|count| count > 0);
        let ready = match (read && interest.is_readable(), write && interest.is_writable()) {
            (true, true) => Interest::READABLE | Interest::WRITABLE,
            (true, false) => Interest::READABLE,
            (false, true) => Interest::WRITABLE,
            (false, false) => return Ok(()),
        };
        self.wire.reregister(registry, *token, ready)
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        // Closing a clone of a connection would leave it registered.
        let _ = self.watcher.as_ref().map(|(registry, ..)| self.wire.deregister(registry));
    }
}

impl Source for Scripted {
    fn register(&mut self, to: &Registry, token: Token, interest: Interest) -> io::Result<()> {
        // Like any new socket, it starts with an event.
        self.script().wire.register(to, token, Interest::WRITABLE)?;
        self.reregister(to, token, interest)
    }

    fn reregister(&mut self, to: &Registry, token: Token, interest: Interest) -> io::Result<()> {
        let mut script = self.script();
        script.watcher = Some((to.try_clone()?, token, interest));
        script.announce()
    }

    fn deregister(&mut self, _: &Registry) -> io::Result<()> {
        Ok(())
    }
}

/// A task that uses one direction of a socket for as long as that is ready.
struct Waiter {
    socket: Scripted,
    registered: Arc<Async<Scripted>>,
    direction: Direction,
    waker: CountingWaker,
    wakes_before_poll: usize,
}

/// How far a task has got when a race begins.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Unpolled,
    Waiting,
    Woken,
}

impl Waiter {
    fn new(handle: &Handle, socket: Scripted, direction: Direction) -> Self {
        let registered = Arc::new(handle.register(socket.clone()).expect("`register` succeeds"));
        let waker = CountingWaker::new("task");
        Self { socket, registered, direction, waker, wakes_before_poll: 0 }
    }

    fn at(
        start: Start,
        direction: Direction,
        reactor: &mut Reactor,
        wire: &net::TcpStream,
    ) -> Self {
        Self::new(&reactor.handle(), Scripted::on(wire, 0), direction).get_to(start, reactor)
    }

    /// The task for the other direction of the same socket.
    fn opposite(&self) -> Self {
        let direction = [Direction::Write, Direction::Read][self.direction as usize];
        let (socket, registered) = (self.socket.clone(), self.registered.clone());
        let waker = CountingWaker::new("other task");
        Self { socket, registered, direction, waker, wakes_before_poll: 0 }
    }

    fn get_to(mut self, start: Start, reactor: &mut Reactor) -> Self {
        if start != Start::Unpolled {
            turn_once(reactor);
            self.poll();
        }
        if start == Start::Woken {
            self.supply();
            turn_once(reactor);
        }
        self
    }

    /// Lets one more operation succeed.
    fn supply(&self) {
        let mut script = self.socket.script();
        script.ready[self.direction as usize] += 1;
        script.announce().expect("a registered socket can be registered anew");
    }

    fn is_due(&self) -> bool {
        self.socket.script().ready[self.direction as usize] > 0
    }

    /// Polls until that gives `Pending`.
    fn poll(&mut self) {
        let operation = |socket: &Scripted| {
            let ready = &mut socket.script().ready[self.direction as usize];
            *ready = ready.checked_sub(1).ok_or(ErrorKind::WouldBlock)?;
            Ok(())
        };
        for _ in 0..10 {
            self.wakes_before_poll = race::calmly(|| self.waker.wakes());
            let context = &mut Context::from_waker(self.waker.waker());
            if self.registered.poll_io(self.direction, context, operation).is_pending() {
                return;
            }
        }
        fail!(
            "The operation could only give `WouldBlock`, so `poll_io` must be `Pending`. Is that \
             kind of error told apart from the others?"
        );
    }

    /// Polls only when woken, until all that is ready has been used.
    fn catch_up(&mut self, reactor: &mut Reactor) {
        while self.is_due() {
            turn_until(reactor, &|| self.waker.wakes() > self.wakes_before_poll);
            self.poll();
        }
    }
}

fn turn_once(reactor: &mut Reactor) {
    reactor.turn(Some(Duration::ZERO)).expect("`turn` succeeds");
}

/// No task has missed an event, and none misses the next ones.
fn require_all_served(waiters: &mut [Waiter], reactor: &mut Reactor) {
    race::calmly(|| {
        waiters.iter_mut().for_each(|waiter| waiter.catch_up(reactor));
        for _ in 0..2 {
            for waiter in &mut *waiters {
                waiter.supply();
                waiter.catch_up(reactor);
            }
        }
    });
}

/// Gives each run of `scene` a new reactor, and the same [`wire`].
fn with_a_reactor(scene: impl Fn(&mut Reactor, &net::TcpStream)) -> impl Fn() {
    let connection = wire();
    move || {
        let (_client, wire) = &connection;
        scene(&mut Reactor::new().unwrap(), wire);
    }
}

#[check(points = 2, stage = 3, seconds = 10)]
fn an_event_in_the_middle_of_a_poll_is_not_lost() {
    if_stuck(NOT_WOKEN);
    for direction in [Direction::Read, Direction::Write] {
        for start in [Start::Unpolled, Start::Waiting, Start::Woken] {
            race::explore(with_a_reactor(move |reactor, wire| {
                let mut waiter = race::calmly(|| Waiter::at(start, direction, reactor, wire));
                if start == Start::Waiting {
                    waiter.waker = CountingWaker::new("moved task");
                }
                let peer = Waiter { direction, ..waiter.opposite() };
                let event = || (race::calmly(|| peer.supply()), turn_once(reactor));
                race::two(("event and turn", event), ("poll", || waiter.poll()));
                require_all_served(&mut [waiter], reactor);
            }));
        }
    }
}

#[check(points = 1, seconds = 10)]
fn the_two_directions_may_meet() {
    if_stuck(
        "Both directions of a socket were in use at once, and then a task was left waiting though \
         its direction was ready. Can a change to one direction's waker or readiness undo a change \
         to the other's?",
    );
    for start in [Start::Unpolled, Start::Woken] {
        race::explore_briefly(with_a_reactor(move |reactor, wire| {
            let [mut reader, mut writer] = race::calmly(|| both(start, start, reactor, wire));
            race::two(("read", || reader.poll()), ("write", || writer.poll()));
            require_all_served(&mut [reader, writer], reactor);
        }));
    }
    race::explore(with_a_reactor(|reactor, wire| {
        let [mut reader, writer] =
            race::calmly(|| both(Start::Woken, Start::Waiting, reactor, wire));
        let event = || (race::calmly(|| writer.supply()), turn_once(reactor));
        race::two(("room to write, turn", event), ("read", || reader.poll()));
        require_all_served(&mut [writer, reader], reactor);
    }));
}

/// The reader and the writer of one socket.
fn both(read: Start, write: Start, reactor: &mut Reactor, wire: &net::TcpStream) -> [Waiter; 2] {
    let reader = Waiter::at(read, Direction::Read, reactor, wire);
    let writer = reader.opposite().get_to(write, reactor);
    [reader, writer]
}

/// What a thread does, which has a waiting socket of its own.
#[derive(Clone, Copy)]
enum Deed {
    Register,
    Poll,
    Drop,
    /// With an event for each thread's socket.
    Turn,
}

impl Deed {
    fn name(self) -> &'static str {
        ["register and poll", "poll", "drop a socket", "turn"][self as usize]
    }
}

fn meet(first: Deed, second: Deed) {
    if_stuck(
        "Two threads used one reactor at once. Then one of them hung, or a socket that was ready \
         left its task waiting. Can two sockets get one token? Can an event come before its entry, \
         or one change to the table undo another? Are two locks taken in opposite orders?",
    );
    race::explore_briefly(with_a_reactor(move |reactor, wire| {
        let handle = reactor.handle();
        let mut waiting = || vec![Waiter::at(Start::Waiting, Direction::Read, reactor, wire)];
        let (mut ours, mut theirs) = race::calmly(|| (waiting(), waiting()));
        if matches!(first, Deed::Turn) {
            race::calmly(|| (ours[0].supply(), theirs[0].supply()));
        }
        // Gives the waker of a socket that it has dropped.
        let act = |deed, own: &mut Vec<Waiter>, reactor: Option<&mut Reactor>| {
            match deed {
                Deed::Register => {
                    own.push(Waiter::new(&handle, Scripted::on(wire, 1), Direction::Read));
                    own[1].poll();
                }
                Deed::Poll => {
                    own[0].waker = CountingWaker::new("moved task");
                    own[0].poll();
                }
                Deed::Drop => return own.pop().map(|waiter| waiter.waker),
                Deed::Turn => turn_once(reactor?),
            }
            None
        };
        let (our_waker, their_waker) = race::two(
            (first.name(), || act(first, &mut ours, Some(reactor))),
            (second.name(), || act(second, &mut theirs, None)),
        );
        ours.append(&mut theirs);
        require!(
            handle.sources() == ours.len(),
            "Two threads used one reactor at once, and `sources` does not give the number of \
             sockets that are left. Can one change to the table, or to a count, undo another?"
        );
        require!(
            our_waker.iter().chain(&their_waker).all(|waker| waker.clones() == 0),
            "A socket was dropped while another thread used the reactor, and its waker lives on. \
             Can the other thread put its entry back?"
        );
        require_all_served(&mut ours, reactor);
    }));
}

#[check(points = 1, seconds = 10)]
fn sockets_may_come_and_go_at_once() {
    meet(Deed::Register, Deed::Register);
    meet(Deed::Register, Deed::Drop);
    meet(Deed::Drop, Deed::Drop);
    meet(Deed::Poll, Deed::Register);
    meet(Deed::Poll, Deed::Drop);
}

#[check(points = 1, seconds = 10)]
fn sockets_may_come_and_go_during_a_turn() {
    meet(Deed::Turn, Deed::Register);
    meet(Deed::Turn, Deed::Drop);
}

#[check(points = 1, seconds = 10)]
fn a_sleeping_turn_holds_up_nobody() {
    if_stuck(
        "One thread kept calling `turn(None)`, and another could not use a socket, or was never \
         woken for its data. Can an event get in between two steps of `register` or `poll_io`? \
         Does either wait for something that a sleeping `turn` holds?",
    );
    race::explore_briefly(with_a_reactor(|reactor, wire| {
        let handle = reactor.handle();
        let last = race::calmly(|| Waiter::at(Start::Waiting, Direction::Read, reactor, wire));
        let use_a_socket = || {
            let mut waiter = Waiter::new(&handle, Scripted::on(wire, 0), Direction::Read);
            waiter.poll();
            waiter.supply();
            while waiter.is_due() {
                require!(waiter.waker.wait_for_wake(waiter.wakes_before_poll), NOT_WOKEN);
                waiter.poll();
            }
            drop(waiter);
            require!(
                until_idle(),
                "With nothing to report, `turn(None)` keeps running, or wakes on a timer. It must \
                 sleep with no timeout."
            );
            last.supply();
        };
        let turn = || turn_until(reactor, &|| last.is_due());
        race::two(("turn", turn), ("use a socket", use_a_socket));
    }));
}
