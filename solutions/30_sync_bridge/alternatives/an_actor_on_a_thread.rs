//! Keeps the connection on a thread with a runtime of its own, and times requests on the caller's.

use std::io;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::runtime::Builder;
use tokio::sync::{mpsc, oneshot};

/// An async client. Its futures need a tokio runtime, and may spawn tasks there.
pub trait Connection: Send + Sync + 'static {
    /// Sends a line, and gives the reply.
    fn request(&self, line: String) -> impl Future<Output = io::Result<String>> + Send;
}

struct Job {
    line: String,
    reply: SyncSender<io::Result<String>>,
    caller_left: oneshot::Receiver<()>,
}

pub struct BlockingClient<C> {
    jobs: Option<mpsc::UnboundedSender<Job>>,
    thread: Option<JoinHandle<()>>,
    connection: PhantomData<C>,
}

async fn serve(connection: Arc<impl Connection>, mut jobs: mpsc::UnboundedReceiver<Job>) {
    while let Some(Job { line, reply, caller_left }) = jobs.recv().await {
        let connection = Arc::clone(&connection);
        tokio::spawn(async move {
            tokio::select! {
                result = connection.request(line) => drop(reply.send(result)),
                _ = caller_left => {}
            }
        });
    }
}

impl<C: Connection> BlockingClient<C> {
    pub fn connect(
        connecting: impl Future<Output = io::Result<C>> + Send + 'static,
    ) -> io::Result<Self> {
        let (jobs, queue) = mpsc::unbounded_channel();
        let (report, started) = sync_channel(1);
        let thread = thread::spawn(move || {
            let ended = Builder::new_current_thread().enable_all().build().and_then(|runtime| {
                let connection = runtime.block_on(connecting)?;
                let _ = report.send(Ok(()));
                runtime.block_on(serve(Arc::new(connection), queue));
                Ok(())
            });
            if ended.is_err() {
                let _ = report.send(ended);
            }
        });
        started.recv().map_err(io::Error::other)??;
        Ok(Self { jobs: Some(jobs), thread: Some(thread), connection: PhantomData })
    }

    pub fn request(&self, line: &str) -> io::Result<String> {
        self.request_within(line, Duration::MAX)
    }

    pub fn request_within(&self, line: &str, limit: Duration) -> io::Result<String> {
        let (reply, replied) = sync_channel(1);
        let (_waiting, caller_left) = oneshot::channel();
        let _ = self.jobs.as_ref().unwrap().send(Job { line: line.into(), reply, caller_left });
        match replied.recv_timeout(limit) {
            Ok(result) => result,
            Err(RecvTimeoutError::Timeout) => Err(io::ErrorKind::TimedOut.into()),
            Err(RecvTimeoutError::Disconnected) => panic!("the request panicked"),
        }
    }
}

impl<C> Drop for BlockingClient<C> {
    fn drop(&mut self) {
        self.jobs = None;
        let _ = self.thread.take().unwrap().join();
    }
}
