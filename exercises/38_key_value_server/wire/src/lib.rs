//! The parts of the key-value server that are given. None of them waits for anything,
//! except a [`Listener`].

mod command;
mod reply;

use std::io;
use std::time::Duration;

pub use command::{Command, integer};
pub use reply::Reply;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};

/// The most bytes in one request, and the most words in one that is an array.
pub const LONGEST_REQUEST: usize = 1 << 20;
pub const MOST_WORDS: usize = 10_000;
/// The most bytes in an inline request, or in any other line, with its line end.
pub const LONGEST_LINE: usize = 64 << 10;
/// How many bytes of messages a subscriber may always fall behind by.
pub const BACKLOG: usize = 4 << 20;
/// How long a server that is stopping waits for its clients to take their replies.
pub const GRACE: Duration = Duration::from_secs(5);

/// Where clients come from. The checks have one that needs no sockets.
pub trait Listener: Send + 'static {
    /// Like a `TcpStream`, it holds nothing back, and so needs no flush.
    type Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static;

    /// Waits for the next client. It is cancel safe.
    fn accept(&mut self) -> impl Future<Output = io::Result<Self::Stream>> + Send;
}

impl Listener for TcpListener {
    type Stream = TcpStream;

    async fn accept(&mut self) -> io::Result<TcpStream> {
        let (stream, _) = TcpListener::accept(self).await?;
        // Otherwise the system may hold a small reply back, in the hope of more.
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}
