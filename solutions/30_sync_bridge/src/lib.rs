//! A client for callers that cannot await, wherever they call it from.

use std::io;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

/// An async client. Its futures need a tokio runtime, and may spawn tasks there.
pub trait Connection: Send + Sync + 'static {
    /// Sends a line, and gives the reply.
    fn request(&self, line: String) -> impl Future<Output = io::Result<String>> + Send;
}

/// A [`Connection`] whose methods block. Threads can share it.
pub struct BlockingClient<C> {
    connection: Arc<C>,
    background: Background,
}

impl<C: Connection> BlockingClient<C> {
    /// Runs `connecting` on a runtime that lasts as long as the client.
    pub fn connect(
        connecting: impl Future<Output = io::Result<C>> + Send + 'static,
    ) -> io::Result<Self> {
        let background = Background::start()?;
        let connection = Arc::new(background.run(connecting)?);
        Ok(Self { connection, background })
    }

    /// Sends a line, and waits for the reply.
    pub fn request(&self, line: &str) -> io::Result<String> {
        self.background.run(self.reply_to(line))
    }

    /// Like [`request`](Self::request), but after `limit` it cancels the request
    /// and fails with [`io::ErrorKind::TimedOut`].
    pub fn request_within(&self, line: &str, limit: Duration) -> io::Result<String> {
        let reply = self.reply_to(line);
        // In a block, so that the timer is made on our runtime. `?` turns `Elapsed` into `TimedOut`.
        self.background.run(async move { timeout(limit, reply).await? })
    }

    /// A request that owns all that it needs, so that it can be a task.
    fn reply_to(&self, line: &str) -> impl Future<Output = io::Result<String>> + use<C> {
        let (connection, line) = (Arc::clone(&self.connection), line.to_owned());
        async move { connection.request(line).await }
    }
}

/// A runtime that runs by itself, and that any thread may use or drop.
struct Background {
    /// `None` only while it is being dropped.
    runtime: Option<Runtime>,
}

impl Background {
    fn start() -> io::Result<Self> {
        // One worker, and not `current_thread`, whose tasks would stand still between calls.
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        Ok(Self { runtime: Some(runtime) })
    }

    /// Runs `work` as a task, and blocks until it has ended.
    fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = io::Result<T>> + Send + 'static,
    ) -> io::Result<T> {
        let runtime = self.runtime.as_ref().expect("only `drop` takes it");
        // The channel of `std`, which does not care whether the caller is inside a runtime.
        let (sender, receiver) = mpsc::channel();
        runtime.spawn(async move { sender.send(work.await) });
        // A panic drops the sender, and so ends the wait.
        receiver.recv().map_err(|_| io::Error::other("the connection panicked"))?
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            // A plain drop waits for the threads, which tokio forbids in async code.
            runtime.shutdown_background();
        }
    }
}
