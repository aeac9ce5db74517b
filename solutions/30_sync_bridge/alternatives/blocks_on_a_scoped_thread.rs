//! Spawns no task: each call does its `block_on` on a short-lived thread, and so does the drop.

use std::panic::resume_unwind;
use std::time::Duration;
use std::{io, thread};

use tokio::runtime::Runtime;

/// An async client. Its futures need a tokio runtime, and may spawn tasks there.
pub trait Connection: Send + Sync + 'static {
    /// Sends a line, and gives the reply.
    fn request(&self, line: String) -> impl Future<Output = io::Result<String>> + Send;
}

pub struct BlockingClient<C> {
    connection: C,
    runtime: Option<Runtime>,
}

/// A new thread is inside no runtime, whatever this one is.
fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|panic| resume_unwind(panic))
}

impl<C: Connection> BlockingClient<C> {
    pub fn connect(connecting: impl Future<Output = io::Result<C>> + Send) -> io::Result<Self> {
        elsewhere(|| {
            let runtime = Runtime::new()?;
            Ok(Self { connection: runtime.block_on(connecting)?, runtime: Some(runtime) })
        })
    }

    pub fn request(&self, line: &str) -> io::Result<String> {
        self.run(self.connection.request(line.into()))
    }

    pub fn request_within(&self, line: &str, limit: Duration) -> io::Result<String> {
        self.run(async {
            tokio::select! {
                reply = self.connection.request(line.into()) => reply,
                () = tokio::time::sleep(limit) => Err(io::ErrorKind::TimedOut.into()),
            }
        })
    }

    fn run<T: Send>(&self, work: impl Future<Output = T> + Send) -> T {
        elsewhere(|| self.runtime.as_ref().unwrap().block_on(work))
    }
}

impl<C> Drop for BlockingClient<C> {
    fn drop(&mut self) {
        let runtime = self.runtime.take();
        elsewhere(|| drop(runtime));
    }
}
