//! The line that an `Unescape` reads.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use async_io::Unescape;
use probe::{note, require};
use tokio::io::{AsyncRead, ReadBuf};

use super::{Outcome, attempt, shown};

/// Gives at most one chunk for each read. Clones are the same line.
#[derive(Clone, Default)]
pub struct Source(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    chunks: VecDeque<Vec<u8>>,
    ending: Option<Result<(), ErrorKind>>,
    waker: Option<Waker>,
    fruitless_polls: usize,
}

impl Source {
    pub fn send(&self, bytes: &[u8]) {
        note(format!("`{}` arrives", shown(&bytes[..bytes.len().min(20)])));
        self.change(|state| state.chunks.push_back(bytes.to_vec()));
    }

    /// What every read gives once the chunks have been read.
    pub fn end(&self, ending: Result<(), ErrorKind>) {
        note(if ending.is_ok() { "the line closes" } else { "the line breaks" });
        self.change(|state| state.ending = Some(ending));
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.0.lock().unwrap();
        change(&mut state);
        let waker = state.waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl AsyncRead for Source {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let mut state = self.0.lock().unwrap();
        state.fruitless_polls += 1;
        require!(
            state.fruitless_polls < 1000,
            "The line was read over and over, and gave nothing each time. Does your loop end on \
             `Pending`, at the end of the line, and when there is no room to read into?"
        );
        let Some(chunk) = state.chunks.front_mut() else {
            state.waker = state.ending.is_none().then(|| context.waker().clone());
            return state.ending.map_or(Poll::Pending, |ending| Poll::Ready(Ok(ending?)));
        };
        let count = chunk.len().min(buffer.remaining());
        buffer.put_slice(chunk.drain(..count).as_slice());
        if chunk.is_empty() {
            state.chunks.pop_front();
        }
        if count > 0 {
            state.fruitless_polls = 0;
        }
        Poll::Ready(Ok(()))
    }
}

/// The answer's reader, on a [`Source`].
pub struct Reader(Unescape<Source>);

impl Reader {
    pub fn on_a_line() -> (Self, Source) {
        let line = Source::default();
        (Self(Unescape::new(line.clone())), line)
    }

    /// One read, into a buffer that holds `earlier` and has `room` for more. Gives what was added.
    pub fn read(&mut self, earlier: &[u8], room: usize) -> Outcome<Vec<u8>> {
        let mut space = vec![0; earlier.len() + room];
        let mut buffer = ReadBuf::new(&mut space);
        buffer.put_slice(earlier);
        attempt("read", &mut |context| {
            let poll = AsyncRead::poll_read(Pin::new(&mut self.0), context, &mut buffer);
            let added = buffer.filled().strip_prefix(earlier);
            require!(
                added.is_some(),
                "The buffer came with bytes in it, as it does from `read_exact`, and they were \
                 changed. Do you unescape all of `filled()`, and not only what this read added?"
            );
            require!(
                matches!(poll, Poll::Ready(Ok(()))) || added == Some(&[]),
                "A read added bytes to the buffer, and then gave `Pending` or an error, so its \
                 caller will never look at them. Does your loop go on once it has a byte to give?"
            );
            poll.map_ok(|()| added.unwrap_or_default().to_vec())
        })
    }

    /// Reads until a read gives no bytes. Gives all the bytes, and how that last read went.
    pub fn read_on(&mut self, earlier: &[u8], room: usize) -> (String, Outcome<()>) {
        let mut all = Vec::new();
        loop {
            match self.read(earlier, room) {
                Poll::Ready(Ok(bytes)) if !bytes.is_empty() => all.extend(bytes),
                last => return (shown(&all), last.map_ok(drop)),
            }
            require!(
                all.len() < 50_000,
                "Reads went on giving bytes, far more than had arrived. Are bytes that you keep \
                 removed once they have been given?"
            );
        }
    }
}
