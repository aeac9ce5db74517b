//! A client for callers that cannot await. The lesson is in `README.md`.

use std::io;
use std::sync::Arc;
use std::time::Duration;

/// An async client. Its futures need a tokio runtime, and may spawn tasks there.
pub trait Connection: Send + Sync + 'static {
    /// Sends a line, and gives the reply.
    fn request(&self, line: String) -> impl Future<Output = io::Result<String>> + Send;
}

/// A [`Connection`] whose methods block. Threads can share it.
#[allow(dead_code, reason = "nothing reads the field until you write `request`")]
pub struct BlockingClient<C> {
    connection: Arc<C>,
    // Add what runs its futures.
}

impl<C: Connection> BlockingClient<C> {
    /// Runs `connecting` on a runtime that lasts as long as the client.
    pub fn connect(
        connecting: impl Future<Output = io::Result<C>> + Send + 'static,
    ) -> io::Result<Self> {
        drop(connecting);
        todo!("start a runtime, and run the future there instead")
    }

    /// Sends a line, and waits for the reply.
    pub fn request(&self, line: &str) -> io::Result<String> {
        todo!("send {line}")
    }

    /// Like [`request`](Self::request), but after `limit` it cancels the request
    /// and fails with [`io::ErrorKind::TimedOut`].
    pub fn request_within(&self, line: &str, limit: Duration) -> io::Result<String> {
        todo!("send {line}, and wait for up to {limit:?}")
    }
}
