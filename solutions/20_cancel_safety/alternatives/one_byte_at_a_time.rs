//! Never reads ahead, uses `timeout_at`, and drops the first attempt at the lock.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout, timeout_at};

pub struct FrameReader<R> {
    source: R,
    header: Vec<u8>,
    body: Vec<u8>,
}

impl<R: AsyncRead + Unpin> FrameReader<R> {
    /// Reads from `source`, which is at the start of a frame.
    pub fn new(source: R) -> Self {
        Self { source, header: Vec::new(), body: Vec::new() }
    }

    /// The next frame without its length, or `None` if the input has ended.
    pub async fn next_frame(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            if let [high, low] = self.header[..]
                && self.body.len() == usize::from(high) * 256 + usize::from(low)
            {
                self.header.clear();
                return Ok(Some(std::mem::take(&mut self.body)));
            }
            match self.source.read_u8().await {
                Ok(byte) if self.header.len() < 2 => self.header.push(byte),
                Ok(byte) => self.body.push(byte),
                Err(error)
                    if error.kind() == io::ErrorKind::UnexpectedEof && self.header.is_empty() =>
                {
                    return Ok(None);
                }
                Err(error) => return Err(error),
            }
        }
    }
}

/// The frames that arrive within `window`, or before the input ends.
pub async fn collect_for<R: AsyncRead + Unpin>(
    reader: &mut FrameReader<R>,
    window: Duration,
) -> io::Result<Vec<Vec<u8>>> {
    let mut frames = Vec::new();
    let deadline = Instant::now() + window;
    while let Ok(frame) = timeout_at(deadline, reader.next_frame()).await {
        let Some(frame) = frame? else { break };
        frames.push(frame);
        if Instant::now() > deadline {
            break;
        }
    }
    Ok(frames)
}

/// Lines that many tasks add to.
pub type Journal = Arc<Mutex<Vec<String>>>;

/// Adds `line` to the journal, and also `"slow"` if the lock takes longer than `patience`.
pub async fn record(journal: &Journal, line: &str, patience: Duration) {
    match timeout(patience, journal.lock()).await {
        Ok(mut lines) => lines.push(line.into()),
        Err(_) => journal.lock().await.extend(["slow".into(), line.into()]),
    }
}
