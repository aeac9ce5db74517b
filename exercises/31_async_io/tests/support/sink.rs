//! The line that an `Escape` writes to.

use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Waker};

use async_io::Escape;
use probe::{fail, note, require};
use tokio::io::AsyncWrite;

use super::{Outcome, attempt, shown};

/// Takes as many bytes as it has room for, and is then pending. Clones are the same line.
#[derive(Clone, Default)]
pub struct Sink(Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    pub received: Vec<u8>,
    /// How much of that had come by the latest flush or shutdown.
    pub flushed: usize,
    pub is_shut_down: bool,
    /// Keeps a flush or a shutdown pending.
    pub is_busy: bool,
    pub fault: Option<Fault>,
    pub most_per_write: Option<usize>,
    room: usize,
    waker: Option<Waker>,
    fruitless_writes: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    WritesFail,
    OneWriteFails,
    WritesGiveZero,
    FlushesFail,
}

impl Sink {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn received(&self) -> String {
        shown(&self.state().received)
    }

    pub fn make_room(&self, room: usize) {
        if room == 0 {
            return;
        }
        note(format!("the line has room for {room} more"));
        self.state().room += room;
        let waker = self.state().waker.take();
        waker.into_iter().for_each(Waker::wake);
    }
}

impl AsyncWrite for Sink {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let mut state = self.state();
        require!(
            !state.is_shut_down || bytes.is_empty(),
            "The line was written to after its shutdown. Do your own bytes go out first?"
        );
        state.fruitless_writes += 1;
        require!(
            state.fruitless_writes < 1000,
            "The line was written to over and over, and took nothing. Does your loop end on \
             `Pending`, on an error, and on `Ok(0)`, which is to become `WriteZero`?"
        );
        match state.fault {
            _ if bytes.is_empty() => return Poll::Ready(Ok(0)),
            Some(Fault::WritesFail) => return Poll::Ready(Err(ErrorKind::BrokenPipe.into())),
            Some(Fault::OneWriteFails) => {
                state.fault = None;
                return Poll::Ready(Err(ErrorKind::ConnectionReset.into()));
            }
            Some(Fault::WritesGiveZero) => return Poll::Ready(Ok(0)),
            _ if state.room == 0 => {
                state.waker = Some(context.waker().clone());
                return Poll::Pending;
            }
            _ => {}
        }
        let count = bytes.len().min(state.room).min(state.most_per_write.unwrap_or(usize::MAX));
        state.received.extend_from_slice(&bytes[..count]);
        state.room -= count;
        state.fruitless_writes = 0;
        Poll::Ready(Ok(count))
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut state = self.state();
        if let Some(Fault::FlushesFail) = state.fault {
            return Poll::Ready(Err(ErrorKind::BrokenPipe.into()));
        }
        if state.is_busy {
            state.waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        state.flushed = state.received.len();
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.as_mut().poll_flush(context).map_ok(|()| self.state().is_shut_down = true)
    }
}

/// The answer's writer, on a [`Sink`].
pub struct Writer {
    escape: Escape<Sink>,
    pub line: Sink,
}

impl Writer {
    pub fn with_room(room: usize) -> Self {
        let line = Sink::default();
        line.make_room(room);
        Self { escape: Escape::new(line.clone()), line }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Outcome<usize> {
        let outcome = attempt("write", &mut |context| {
            AsyncWrite::poll_write(Pin::new(&mut self.escape), context, bytes)
        });
        if let Poll::Ready(Ok(count)) = outcome {
            require!(
                count <= bytes.len(),
                "A write said that it took more bytes than it was given. Is that the count of \
                 escaped bytes? The caller needs the count of its own."
            );
            require!(
                count > 0 || bytes.is_empty(),
                "A write gave `Ok(0)`, which tells its caller that no more can ever be written. \
                 Did the line take only half of a pair, or is your buffer full? Accept a byte or \
                 wait. If the line itself gave `Ok(0)`, fail with `WriteZero`."
            );
        }
        outcome
    }

    pub fn flush(&mut self) -> Outcome<()> {
        attempt("flush", &mut |context| AsyncWrite::poll_flush(Pin::new(&mut self.escape), context))
    }

    pub fn shut_down(&mut self) -> Outcome<()> {
        attempt("shutdown", &mut |context| {
            AsyncWrite::poll_shutdown(Pin::new(&mut self.escape), context)
        })
    }

    /// Repeats a call until it ends. Each time that it waits, the line gets `step` more room.
    pub fn finish<T>(&mut self, step: usize, call: impl Fn(&mut Self) -> Outcome<T>) -> T {
        for _ in 0..100 {
            match call(self) {
                Poll::Ready(Ok(output)) => return output,
                Poll::Ready(Err(kind)) => {
                    fail!("A call failed, though the line had not.", "{kind}")
                }
                Poll::Pending => self.line.make_room(step),
            }
        }
        fail!(
            "The line has had room for everything, and the call is still pending. Does it start \
             again from the same byte each time? Record what the line has taken in a field."
        )
    }

    pub fn write_all(&mut self, mut bytes: &[u8], step: usize) {
        while !bytes.is_empty() {
            bytes = &bytes[self.finish(step, |writer| writer.write(bytes))..];
        }
    }
}
