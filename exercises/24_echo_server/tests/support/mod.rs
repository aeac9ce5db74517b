//! A troublesome connection in memory, and a server on real sockets.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::thread;
use std::time::Duration;

use echo_server::Listener;
use probe::{net, note, require};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, ReadBuf};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

pub const CLOSED_IN_USE: &str = "The server closed a connection that was still in use. Does its \
    task `.await` the future of `echo`? Is the task dropped or aborted early, as with a `JoinSet` \
    that is not kept?";
pub const HOUR: Duration = Duration::from_secs(3600);

/// A number of bytes that fills a buffer of any usual size exactly, on every read.
pub const BURST: usize = 64 * 1024;

/// How many bytes a connection holds each way.
pub const PIPE: usize = 4096;

/// How a [`connection`] misbehaves.
#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    None,
    ShortWrites,
    NeedsFlush,
    ReadFails,
    WriteFails,
    FlushFails,
    FlushStalls,
    Panics,
}

/// The client's end of a connection, and the server's. Each way holds [`PIPE`], or
/// [`BURST`] with `NeedsFlush`.
pub fn connection(quirk: Quirk) -> (DuplexStream, Stream) {
    let (client, pipe) = tokio::io::duplex(if quirk == Quirk::NeedsFlush { BURST } else { PIPE });
    (client, Box::new(Wire { pipe, quirk, unflushed: Vec::new(), reads_at_the_end: 0 }))
}

struct Wire {
    pipe: DuplexStream,
    quirk: Quirk,
    unflushed: Vec<u8>,
    reads_at_the_end: usize,
}

fn reset<T>(operation: &str) -> Poll<io::Result<T>> {
    note(format!("the {operation} fails"));
    Poll::Ready(Err(io::ErrorKind::ConnectionReset.into()))
}

impl AsyncRead for Wire {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        require!(
            buffer.remaining() > 0,
            "`read` was given a buffer with no room, so it can only give 0. An empty \
             `Vec` has no length, whatever its capacity."
        );
        require!(
            self.reads_at_the_end < 100,
            "It keeps reading after the end. A read of zero bytes, or an error, means \
             that the peer has finished sending: leave the loop."
        );
        match self.quirk {
            Quirk::Panics => {
                note("the read panics");
                std::panic::resume_unwind(Box::new("a bug in the TLS library"))
            }
            Quirk::ReadFails => {
                self.reads_at_the_end += 1;
                return reset("read");
            }
            _ => {}
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.pipe).poll_read(context, buffer))?;
        let count = buffer.filled().len() - before;
        note(format!("a read gives {count} bytes"));
        self.reads_at_the_end += usize::from(count == 0);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Wire {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let taken = match self.quirk {
            Quirk::WriteFails => return reset("write"),
            Quirk::NeedsFlush => {
                note(format!("{} bytes are written, and wait for a flush", bytes.len()));
                return Poll::Ready(Write::write(&mut self.unflushed, bytes));
            }
            Quirk::ShortWrites => bytes.len().min(3),
            _ => bytes.len(),
        };
        note(format!("a write offers {} bytes", bytes.len()));
        Pin::new(&mut self.pipe).poll_write(context, &bytes[..taken])
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { pipe, unflushed, quirk, .. } = self.get_mut();
        while !unflushed.is_empty() {
            let count = ready!(Pin::new(&mut *pipe).poll_write(context, unflushed))?;
            unflushed.drain(..count);
        }
        match quirk {
            Quirk::FlushFails => reset("flush"),
            Quirk::FlushStalls => {
                note("the flush has to wait");
                Poll::Pending
            }
            _ => Poll::Ready(Ok(())),
        }
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_flush(context))?;
        Pin::new(&mut self.pipe).poll_shutdown(context)
    }
}

/// Any connection. With one type of stream and one of listener, the answer's
/// code is compiled only once.
pub type Stream = Box<dyn Duplex>;

pub trait Duplex: AsyncRead + AsyncWrite + Unpin + Send {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send> Duplex for S {}

pub enum Source {
    Tcp(TcpListener),
    /// Connections and errors that `accept` has yet to give out.
    Backlog(mpsc::Receiver<io::Result<Stream>>),
}

impl Listener for Source {
    type Stream = Stream;

    async fn accept(&mut self) -> io::Result<Stream> {
        match self {
            Self::Tcp(listener) => Ok(Box::new(Listener::accept(listener).await?)),
            Self::Backlog(backlog) => match backlog.recv().await {
                Some(next) => {
                    note(if next.is_ok() {
                        "`accept` gives a connection"
                    } else {
                        "`accept` fails"
                    });
                    next
                }
                None => std::future::pending().await,
            },
        }
    }
}

/// The answer's server, on a real listener and a thread of its own.
pub struct TcpServer {
    pub address: SocketAddr,
    _stop_on_drop: oneshot::Sender<()>,
}

impl TcpServer {
    pub fn start(limit: usize) -> Self {
        note(format!("start `serve` on a real socket, with a limit of {limit}"));
        let listener = net::listen();
        let address = listener.local_addr().unwrap();
        listener.set_nonblocking(true).unwrap();
        let (stop, stopped) = oneshot::channel();
        thread::spawn(move || {
            probe_tokio::real_time(async {
                let listener = Source::Tcp(TcpListener::from_std(listener).unwrap());
                let server = Box::pin(echo_server::serve(listener, limit, HOUR));
                futures::future::select(server, stopped).await;
            });
        });
        Self { address, _stop_on_drop: stop }
    }
}

/// Every client sends `text` and its own number, and only then do they read.
#[track_caller]
pub fn require_echoes(clients: &mut [TcpStream], text: &str) {
    let messages: Vec<_> = (0..clients.len()).map(|number| format!("{text} {number}")).collect();
    note(format!("send {text:?} from {} of the clients, and await the echo", clients.len()));
    for (client, message) in clients.iter_mut().zip(&messages) {
        require!(client.write_all(message.as_bytes()).is_ok(), CLOSED_IN_USE);
    }
    for (client, message) in clients.iter_mut().zip(&messages) {
        let mut reply = vec![0; message.len()];
        require!(client.read_exact(&mut reply).is_ok(), CLOSED_IN_USE);
        require!(
            reply == message.as_bytes(),
            "A client got back other bytes than it had sent. Do the tasks share a buffer?"
        );
    }
}
