//! A single-threaded runtime, and an echo server on it.

use std::convert::Infallible;
use std::future::poll_fn;
use std::io;
use std::mem;
use std::net::TcpListener;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;
use std::time::Instant;

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::future::{Either, LocalBoxFuture, select};
use futures::stream::FuturesUnordered;
use parts::{Connection, Poller, Timers};

type Task = LocalBoxFuture<'static, ()>;

/// Runs tasks, timers and sockets on the thread that calls [`block_on`](Self::block_on).
pub struct Runtime {
    handle: Handle,
    // No handle owns these two, so a task that holds one keeps no task alive.
    tasks: FuturesUnordered<Task>,
    new_tasks: UnboundedReceiver<Task>,
    alarm: Arc<Alarm>,
}

impl Runtime {
    /// A runtime with no tasks.
    pub fn new() -> io::Result<Self> {
        let poller = Poller::new()?;
        let alarm = Arc::new(Alarm { state: AtomicU8::new(POLLING), bell: poller.bell() });
        let (spawner, new_tasks) = mpsc::unbounded();
        let handle = Handle { timers: Timers::default(), poller, spawner };
        Ok(Self { handle, tasks: FuturesUnordered::new(), new_tasks, alarm })
    }

    /// A handle for the runtime's futures to use.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Runs `future`, and the spawned tasks, until `future` is ready.
    pub fn block_on<F: Future>(&mut self, future: F) -> F::Output {
        let Handle { timers, poller, .. } = &self.handle;
        let mut future = pin!(future);
        let waker = Waker::from(Arc::clone(&self.alarm));
        let context = &mut Context::from_waker(&waker);
        loop {
            // Before the polls, so that a wake during any of them still counts.
            self.alarm.state.swap(POLLING, SeqCst);
            if let Poll::Ready(output) = future.as_mut().poll(context) {
                return output;
            }
            while let Poll::Ready(Some(task)) = self.new_tasks.poll_next_unpin(context) {
                self.tasks.push(task);
            }
            // This ends however busy the tasks are: the set yields, and tasks
            // that are spawned meanwhile wait for the next round.
            while let Poll::Ready(Some(())) = self.tasks.poll_next_unpin(context) {}

            let timeout = if self.alarm.fall_asleep() {
                timers.next_deadline().map(|next| next.saturating_duration_since(Instant::now()))
            } else {
                // There is more to poll, but sockets get their turn first.
                Some(Duration::ZERO)
            };
            poller.wait(timeout);
            timers.wake_due();
        }
    }
}

/// The way to a [`Runtime`], from its own thread.
#[derive(Clone)]
pub struct Handle {
    timers: Timers,
    poller: Poller,
    spawner: UnboundedSender<Task>,
}

impl Handle {
    /// Has the runtime run `future` as a task.
    pub fn spawn(&self, future: impl Future<Output = ()> + 'static) {
        // If the runtime has gone, this drops the future.
        let _ = self.spawner.unbounded_send(Box::pin(future));
    }

    /// Waits for `duration`, counted from this call.
    pub fn sleep(&self, duration: Duration) -> impl Future<Output = ()> + use<> {
        self.timers.sleep(duration)
    }
}

/// Echoes on every connection of `listener`, and closes those that keep it
/// waiting for `idle`. It returns only with an error.
pub async fn serve(
    handle: Handle,
    listener: TcpListener,
    idle: Duration,
) -> io::Result<Infallible> {
    let mut listener = handle.poller.listener(listener)?;
    loop {
        match listener.accept().await {
            Ok(connection) => {
                let echo = echo(handle.clone(), connection, idle);
                handle.spawn(async { _ = echo.await });
            }
            // Probably out of descriptors, which only time will cure.
            Err(_) => handle.sleep(Duration::from_millis(100)).await,
        }
    }
}

/// How many reads a connection may echo before the others get a turn.
const BUDGET: usize = 16;

async fn echo(handle: Handle, mut connection: Connection, idle: Duration) -> io::Result<()> {
    let mut buffer = [0; 4096];
    loop {
        for _ in 0..BUDGET {
            let count = within(&handle, idle, connection.read(&mut buffer)).await?;
            if count == 0 {
                return Ok(());
            }
            within(&handle, idle, connection.write_all(&buffer[..count])).await?;
        }
        // A client that keeps its socket ready never makes the awaits above pending.
        yield_now().await;
    }
}

async fn yield_now() {
    let mut yielded = false;
    poll_fn(|context| {
        if mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

async fn within<T>(
    handle: &Handle,
    limit: Duration,
    step: impl Future<Output = io::Result<T>>,
) -> io::Result<T> {
    match select(pin!(step), pin!(handle.sleep(limit))).await {
        Either::Left((result, _)) => result,
        Either::Right(_) => Err(io::ErrorKind::TimedOut.into()),
    }
}

/// The runtime's waker. Ringing the bell is a system call, so it rings only if
/// the thread may be asleep.
struct Alarm {
    state: AtomicU8,
    bell: Arc<mio::Waker>,
}

const POLLING: u8 = 0;
const WOKEN: u8 = 1;
const ASLEEP: u8 = 2;

impl Alarm {
    /// Whether the thread may sleep. The look and the mark are one step, so a
    /// wake either prevents the sleep or rings.
    fn fall_asleep(&self) -> bool {
        self.state.compare_exchange(POLLING, ASLEEP, SeqCst, SeqCst).is_ok()
    }
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        if self.state.swap(WOKEN, SeqCst) == ASLEEP {
            self.bell.wake().expect("the poller can be woken");
        }
    }
}
