//! What the visible and hidden checks share.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};

use cancel_safety::FrameReader;
use probe::{if_stuck, note, require};
use tokio::io::{AsyncRead, ReadBuf};
use tokio::task::coop;

pub type Frames = Vec<Vec<u8>>;

/// A connection whose far end is the check. Clones are the same wire.
#[derive(Clone, Default)]
pub struct Wire(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    bytes: VecDeque<u8>,
    ending: Option<Result<(), io::ErrorKind>>,
    reads_at_the_end: usize,
    /// How many frames a flood has brought, once one has begun.
    flooded: Option<usize>,
    waker: Option<Waker>,
}

pub fn connect() -> (Wire, FrameReader<Wire>) {
    if_stuck(
        "`next_frame` never finished, though a whole frame had been sent. Is it in the buffer \
         already, or were some bytes lost? Is the length read as big-endian?",
    );
    note("start a new connection");
    let wire = Wire::default();
    (wire.clone(), FrameReader::new(wire))
}

impl Wire {
    pub fn send(&self, bytes: &[u8]) {
        note(format!("send {} bytes", bytes.len()));
        self.change(&|state| state.bytes.extend(bytes));
    }

    /// Once the bytes have been read, reads give the end of the input, or this error.
    pub fn end(&self, ending: Result<(), io::ErrorKind>) {
        note(if ending.is_ok() { "end the input" } else { "make the next read fail" });
        self.change(&|state| state.ending = Some(ending));
    }

    /// From now on, every read brings a frame.
    pub fn flood(&self) {
        note("send frames without a pause");
        self.change(&|state| state.flooded = Some(0));
    }

    fn change(&self, change: &dyn Fn(&mut State)) {
        let mut state = self.0.lock().unwrap();
        change(&mut state);
        let waker = state.waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl AsyncRead for Wire {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let state = &mut *self.0.lock().unwrap();
        if let Some(frames) = state.flooded.as_mut().filter(|_| state.bytes.is_empty()) {
            // Like tokio's own sockets, it makes a busy task yield now and then.
            ready!(coop::poll_proceed(context)).made_progress();
            *frames += 1;
            require!(
                *frames < 5_000,
                "Frames kept coming, and the window never closed. Keep one deadline, and give it \
                 its turn: `biased` and `timeout` both favour a read that may always be ready."
            );
            state.bytes.extend(b"\x00\x01a");
        }
        if !state.bytes.is_empty() {
            let count = buffer.remaining().min(state.bytes.len());
            if state.flooded.is_none() {
                note(format!("a read takes {count} of {} bytes", state.bytes.len()));
            }
            let _ = io::Read::read_exact(&mut state.bytes, buffer.initialize_unfilled_to(count));
            buffer.advance(count);
            return Poll::Ready(Ok(()));
        }
        let Some(ending) = state.ending else {
            state.waker = Some(context.waker().clone());
            return Poll::Pending;
        };
        state.reads_at_the_end += 1;
        require!(
            state.reads_at_the_end < 100,
            "The reader kept reading after the input had ended. A read of zero bytes is the end, \
             and so is `None` from `next_frame`."
        );
        Poll::Ready(ending.map_err(io::Error::from))
    }
}

pub fn encode(frames: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for frame in frames {
        bytes.extend((frame.len() as u16).to_be_bytes());
        bytes.extend(frame);
    }
    bytes
}

pub async fn next(reader: &mut FrameReader<Wire>) -> Result<Option<Vec<u8>>, io::ErrorKind> {
    reader.next_frame().await.map_err(|error| error.kind())
}
