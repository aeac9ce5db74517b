//! The hidden checks: one for each rule of the lesson.

use std::backtrace::Backtrace;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use echo_server::{echo, serve};
use futures::FutureExt;
use futures::future::BoxFuture;
use probe::threads::until_asleep;
use probe::{Task, check, if_stuck, net, note, race, require, require_eq, spy};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{Spawned, until_idle};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, ReadBuf};
use tokio::sync::mpsc;
use tokio::time::{Instant, Sleep, sleep};

use crate::visible::support::{
    BURST, CLOSED_IN_USE, HOUR, PIPE, Quirk, Source, Stream, TcpServer, connection, require_echoes,
};

const PATIENCE: Duration = Duration::from_secs(30);

/// Spawns a task that is traced in the lane `name`.
fn spawn(name: &str, task: BoxFuture<'static, io::Result<u64>>) -> Spawned<io::Result<u64>> {
    probe_tokio::spawn(spy(name, task).0)
}

fn start_echo(quirk: Quirk) -> (DuplexStream, Spawned<io::Result<u64>>) {
    let (client, stream) = connection(quirk);
    (client, spawn("echo", Box::pin(echo(stream, PATIENCE))))
}

async fn ending(task: Spawned<io::Result<u64>>) -> Result<u64, ErrorKind> {
    let result = task.await;
    require!(
        result.is_ok(),
        "`echo` panicked. A client's failure is an error to return. Is a read, a write or a \
         `timeout` unwrapped?"
    );
    result.unwrap().map_err(|error| error.kind())
}

/// Whether a ping comes back, with the clock standing still.
async fn answers(client: &mut DuplexStream) -> bool {
    note("a client sends \"ping\"");
    let _ = client.write_all(b"ping").await;
    until_idle().await;
    let mut reply = [0; 64];
    matches!(client.read(&mut reply).now_or_never(), Some(Ok(4..)))
}

#[check(points = 1, stage = 1)]
async fn short_writes_lose_nothing() {
    note("send 5,000 bytes on a stream that takes three of each write");
    let (client, task) = start_echo(Quirk::ShortWrites);
    let (mut reader, mut writer) = tokio::io::split(client);
    let sent: Vec<u8> = (0..5_000).map(|index| (index % 251) as u8).collect();
    let mut reply = Vec::new();
    let send = async {
        let _ = writer.write_all(&sent).await;
        writer.shutdown().await
    };
    let _ = tokio::join!(send, reader.read_to_end(&mut reply));
    require!(
        reply == sent,
        "The stream took only a few bytes of each `write`, and the echo did not come back whole. \
         Do you move on after a short write? Use `write_all`, or loop. If you do, does `echo` go \
         on reading until a read gives 0?",
        "{} of {} bytes came back",
        reply.len(),
        sent.len()
    );
    require_eq!(
        ending(task).await,
        Ok(5_000),
        "`echo` must count the bytes of every read. Is the total added to, and not overwritten?"
    );
}

#[check(points = 1)]
async fn the_echo_is_flushed() {
    let (mut client, _task) = start_echo(Quirk::None);
    require!(
        answers(&mut client).await,
        "A client sent a few bytes and stayed connected, and got no echo. Write back what each \
         read gives, without waiting for more."
    );

    let (mut client, _task) = start_echo(Quirk::NeedsFlush);
    require!(
        answers(&mut client).await,
        "The echo stayed in the stream's buffer while you waited for more input. \
         Flush after writing."
    );

    let mut burst = vec![0; BURST];
    let cut_short = "The end of a long message never came back. A read that fills your buffer \
                     does not promise more input: write all of it, and flush.";
    if_stuck(cut_short);
    note(format!("the client sends {BURST} bytes"));
    let _ = client.write_all(&burst).await;
    require!(client.read_exact(&mut burst).await.is_ok(), cut_short);
}

#[check(points = 1)]
async fn errors_are_returned() {
    if_stuck(
        "A read, a write or a flush failed, and `echo` went on. It must return that error. \
         `timeout` gives a `Result` inside a `Result`: are both passed on?",
    );
    for quirk in [Quirk::ReadFails, Quirk::WriteFails, Quirk::FlushFails] {
        let (mut client, task) = start_echo(quirk);
        note("a client sends \"ping\"");
        let _ = client.write_all(b"ping").await;
        require_eq!(
            ending(task).await,
            Err(ErrorKind::ConnectionReset),
            "A read, a write or a flush failed, and `echo` must return that error. `timeout` \
             gives a `Result` inside a `Result`: are both passed on?"
        );
    }
}

#[check(points = 1, stage = 2)]
async fn a_silent_client_is_timed_out() {
    let (mut client, task) = start_echo(Quirk::None);
    for _ in 0..3 {
        sleep(PATIENCE * 2 / 3).await;
        require!(
            answers(&mut client).await,
            "A client that kept talking was cut off. Is the `timeout` one of `patience`, and for \
             each wait, not for the whole connection?"
        );
    }
    let start = Instant::now();
    if_stuck(
        "A client talked and then fell silent, and was never timed out. Is there a `timeout` \
         round every read?",
    );
    require_eq!(
        (ending(task).await, start.elapsed().as_secs()),
        (Err(ErrorKind::TimedOut), 30),
        "A read must end in `TimedOut` once it has waited for `patience`, here 30 s. Does each \
         read get a new `timeout` of `patience`, whose error is passed on?"
    );

    // The first echo fills the way back, so a wait to read is followed by a wait to write.
    let (mut client, task) = start_echo(Quirk::None);
    for length in [PIPE, 1] {
        note(format!("the client sends {length} bytes, and does not read"));
        let _ = client.write_all(&vec![0; length]).await;
        sleep(PATIENCE * 2 / 3).await;
    }
    require!(
        !task.is_finished(),
        "A slow client was cut off, though neither a read nor a write had waited for \
         `patience`. Start a new `timeout` once the read has ended."
    );
}

#[check(points = 1)]
async fn a_client_that_never_reads_is_slowed_and_timed_out() {
    if_stuck(
        "A client that never reads held its connection for ever. A write or a flush \
         can wait too: put a `timeout` round each.",
    );
    for quirk in [Quirk::None, Quirk::FlushStalls] {
        let (mut client, task) = start_echo(quirk);
        let start = Instant::now();
        note("the client sends without a pause, and never reads");
        let flood = client.write_all(&vec![0; 300 * 1024]).await;
        require!(
            flood.is_err(),
            "`echo` kept reading from a client that never reads, so that client can fill \
             your memory. Finish each write before the next read."
        );
        require_eq!(
            (ending(task).await, start.elapsed().as_secs()),
            (Err(ErrorKind::TimedOut), 30),
            "A write or a flush that waits for `patience` must end in `TimedOut`. Has each a \
             `timeout` of its own, whose error is passed on?"
        );
    }
}

/// A client that sends one byte, and is slow both to take its echo and to have that flushed.
#[derive(Default)]
struct Sluggish {
    has_sent: bool,
    has_unflushed: bool,
    delay: Option<Pin<Box<Sleep>>>,
    /// Who called the write.
    writer: Arc<OnceLock<Backtrace>>,
}

impl Sluggish {
    fn dawdle(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let delay = self.delay.get_or_insert_with(|| Box::pin(sleep(PATIENCE * 2 / 3)));
        delay.as_mut().poll(context).map(|()| self.delay = None)
    }
}

impl AsyncRead for Sluggish {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if !std::mem::replace(&mut self.has_sent, true) {
            buffer.put_slice(b"!");
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Sluggish {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.writer.get_or_init(Backtrace::force_capture);
        self.has_unflushed = true;
        self.dawdle(context).map(|()| Ok(bytes.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.has_unflushed {
            ready!(self.dawdle(context));
            self.has_unflushed = false;
        }
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}

#[check(points = 1)]
async fn a_write_and_its_flush_each_get_their_patience() {
    let client = Sluggish::default();
    let writer = Arc::clone(&client.writer);
    note("a write will take 20 s, and its flush 20 s more");
    let task = spawn("echo", Box::pin(echo(Box::new(client) as Stream, PATIENCE)));
    // The one flush of a buffer looks just the same from here, so only the caller tells them
    // apart. A build with no names in it gets the benefit of the doubt.
    let is_buffered = || {
        let callers = writer.get().map(Backtrace::to_string).unwrap_or_default();
        !callers.contains("poll_write")
            || ["poll_flush", "BufReader", "BufWriter", "buf_reader", "buf_writer"]
                .iter()
                .any(|name| callers.contains(name))
    };
    require!(
        ending(task).await != Err(ErrorKind::TimedOut) || is_buffered(),
        "A slow client was cut off, though neither the write nor the flush had waited for \
         `patience`. Do the two share one `timeout`?"
    );
}

struct Server {
    backlog: mpsc::Sender<io::Result<Stream>>,
    task: Spawned<io::Result<u64>>,
}

impl Server {
    fn start(limit: usize) -> Self {
        let (backlog, receiver) = mpsc::channel(16);
        note(format!("start `serve`, with a limit of {limit}"));
        let server = serve(Source::Backlog(receiver), limit, HOUR);
        Self { backlog, task: spawn("serve", Box::pin(async { match server.await {} })) }
    }

    fn connect(&self, quirk: Quirk) -> DuplexStream {
        let (client, stream) = connection(quirk);
        note("a client connects");
        let _ = self.backlog.try_send(Ok(stream));
        client
    }

    fn unaccepted(&self) -> usize {
        self.backlog.max_capacity() - self.backlog.capacity()
    }
}

#[check(points = 2, stage = 3)]
async fn the_limit_holds_until_a_client_leaves() {
    let server = Server::start(2);
    let [mut a, mut b, mut c, mut d] = [Quirk::None; 4].map(|quirk| server.connect(quirk));
    require!(
        answers(&mut a).await && answers(&mut b).await,
        "Fewer than `limit` clients were served at once. Does the semaphore start with `limit` \
         permits, and does each connection take just one?"
    );
    require!(
        !answers(&mut c).await,
        "More than `limit` clients were served at once. Does the task hold its permit? A block \
         that never uses the permit does not capture it. Is there one semaphore for all, made \
         before the loop?"
    );
    require!(
        server.unaccepted() == 2,
        "A connection was accepted with no slot for it. Get the permit before you accept."
    );
    note("the second client leaves");
    drop(b);
    require!(
        answers(&mut c).await,
        "A client left, and its slot did not go to the next. Is the permit dropped when the task \
         ends?"
    );
    require!(
        !answers(&mut d).await,
        "One client left, and two were let in. Is its slot given back twice, by the drop and by \
         `add_permits`?"
    );
}

#[check(points = 2)]
async fn a_bad_connection_harms_no_other() {
    let server = Server::start(2);
    let mut bystander = server.connect(Quirk::None);
    for quirk in [Quirk::ReadFails, Quirk::WriteFails, Quirk::Panics] {
        let _ = answers(&mut server.connect(quirk)).await;
        require!(
            !server.task.is_finished() && answers(&mut bystander).await,
            "After one connection's error or panic, the server ended or stopped serving another. \
             Does each run in a task of its own? Does `serve` pass on how it ended?"
        );
        require!(
            answers(&mut server.connect(Quirk::None)).await,
            "A connection failed or panicked, and the next client was not served. Was its slot \
             never given back? Let a guard do that."
        );
    }

    let server = Server::start(1);
    let (mut silent, mut next) = (server.connect(Quirk::None), server.connect(Quirk::None));
    sleep(HOUR - PATIENCE).await;
    require!(
        silent.read(&mut [0]).now_or_never().is_none(),
        "A silent client was cut off before `patience` was over. Does `serve` pass `patience` to \
         `echo` as it is?"
    );
    sleep(PATIENCE * 2).await;
    require!(
        answers(&mut next).await,
        "A silent client kept its slot for longer than `patience`. Does `serve` pass `patience` \
         to `echo`, and is the permit dropped after an error too?"
    );
}

#[check(points = 1)]
async fn a_failed_accept_is_tried_again_after_a_pause() {
    let server = Server::start(1);
    for _ in 0..12 {
        let _ = server.backlog.try_send(Err(io::Error::other("too many open files")));
    }
    let mut client = server.connect(Quirk::None);
    sleep(Duration::from_millis(9)).await;
    require!(
        !server.task.is_finished(),
        "A failed `accept` ended the server. Pause, and try again."
    );
    require!(
        server.unaccepted() >= 12,
        "A failed `accept` was tried again at once. Out of descriptors, that is a \
         busy loop: pause first."
    );
    sleep(Duration::from_millis(12_100)).await;
    require!(
        answers(&mut client).await,
        "The server did not recover from twelve failed accepts in 12 s. Is each pause at most a \
         second? Does a failed `accept` lose a slot?"
    );
}

#[check(points = 1, seconds = 5)]
fn a_thousand_clients_at_once() {
    let server = TcpServer::start(1_000);
    if_stuck(
        "With a `limit` of 1,000, a client got no echo, though there was a slot for it. Does \
         `serve` have a lower limit of its own?",
    );
    let mut clients = Vec::new();
    for batch in 0..10 {
        let mut newcomers = net::connect_many(server.address, 100);
        require_echoes(&mut newcomers, &format!("hello from batch {batch}, client"));
        clients.append(&mut newcomers);
    }
    clients.reverse();
    require_echoes(&mut clients, "still here");
}

/// Once the server has come to rest, it must serve `clients`, and leave one more waiting.
fn require_served(server: &Server, clients: &mut [DuplexStream]) {
    if_stuck(
        "A slot was free, and the next client was not served. Can a connection end just after \
         `serve` has looked for a slot? Can two threads overwrite each other's count?",
    );
    let _ = until_asleep();
    settled(|| {
        for client in clients {
            let ping = async { client.write_all(b"!").await.and(client.read_u8().await) };
            let reply = finish(&mut Task::new("client", ping));
            require!(reply.is_ok(), CLOSED_IN_USE);
        }
    });
    require!(
        server.unaccepted() == 1,
        "More than `limit` connections were accepted. Is a slot taken before its task starts, and \
         given back once? Can two threads overwrite each other's count?"
    );
}

#[check(points = 1, seconds = 10)]
fn a_connection_may_end_while_the_server_looks_for_a_slot() {
    // The first ends at once, perhaps before `serve` has gone on from its spawn.
    scene::explore(Tasks::ApartFromParent, || {
        let server = settled(|| Server::start(1));
        let connect = |quirk| server.connect(quirk);
        let mut clients = race::calmly(|| [Quirk::Panics, Quirk::None, Quirk::None].map(connect));
        require_served(&server, &mut clients[1..2]);
    });
    // One leaves while others take the last slots. Under a limit of 3 there is a slot to spare as
    // it begins to leave, even if `serve` has set one aside for its `accept`.
    scene::explore(Tasks::ApartFromParent, || {
        let server = settled(|| Server::start(3));
        let old = settled(|| server.connect(Quirk::None));
        let connect = || race::calmly(|| [Quirk::None; 4].map(|quirk| server.connect(quirk)));
        let (mut new, ()) = race::two(("connect", connect), ("leave", || drop(old)));
        require_served(&server, &mut new[..3]);
    });
}

#[check(points = 1, seconds = 10)]
fn two_connections_may_end_at_once() {
    scene::explore(Tasks::OnWorkers, || {
        let server = settled(|| Server::start(2));
        let old = settled(|| [Quirk::None; 2].map(|quirk| server.connect(quirk)));
        drop(old);
        let _ = until_asleep();
        let mut new = settled(|| [Quirk::None; 3].map(|quirk| server.connect(quirk)));
        require_served(&server, &mut new[..2]);
    });
}
