//! Messages over a serial line that reserves some bytes. The lesson is in `README.md`.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::{Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_util::codec::{Decoder, Encoder};

/// Says that the next byte has been flipped.
pub const ESCAPE: u8 = 0x7D;
/// A byte is flipped, and flipped back, by `byte ^ FLIP`.
pub const FLIP: u8 = 0x20;
/// The bytes that are sent escaped: the line's "go on" and "stop", and [`ESCAPE`] itself.
pub const RESERVED: [u8; 3] = [0x11, 0x13, ESCAPE];

/// Reads escaped bytes from `R`, and gives the original ones.
#[allow(dead_code, reason = "nothing reads the field until you write `poll_read`")]
pub struct Unescape<R> {
    inner: R,
    // Add what one poll must remember for the next.
}

impl<R: AsyncRead + Unpin> Unescape<R> {
    /// Wraps `inner`.
    pub fn new(inner: R) -> Self {
        Self { inner }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Unescape<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        todo!("add to {buffer:?}, or wait with {context:?}")
    }
}

/// Escapes what it is given, and writes that to `W`.
#[allow(dead_code, reason = "nothing reads the field until you write `poll_write`")]
pub struct Escape<W> {
    inner: W,
    // Add a place for bytes that you have accepted and `inner` has not.
}

impl<W: AsyncWrite + Unpin> Escape<W> {
    /// Wraps `inner`.
    pub fn new(inner: W) -> Self {
        Self { inner }
    }
}

impl<W: AsyncWrite + Unpin> AsyncWrite for Escape<W> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        todo!("accept some of {bytes:?}, or wait with {context:?}")
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        todo!("flush, or wait with {context:?}")
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        todo!("shut down, or wait with {context:?}")
    }
}

/// A codec for netstrings, in which `hello` is `5:hello,`.
#[allow(dead_code, reason = "nothing reads the field until you write `decode`")]
pub struct Netstrings {
    max_len: usize,
}

impl Netstrings {
    /// A codec for payloads of up to `max_len` bytes.
    pub fn new(max_len: usize) -> Self {
        Self { max_len }
    }
}

impl Decoder for Netstrings {
    type Item = Bytes;
    type Error = io::Error;

    fn decode(&mut self, source: &mut BytesMut) -> io::Result<Option<Bytes>> {
        todo!("take one frame from {source:?}, if it is all there")
    }
}

impl Encoder<Bytes> for Netstrings {
    type Error = io::Error;

    fn encode(&mut self, payload: Bytes, target: &mut BytesMut) -> io::Result<()> {
        todo!("append the frame of {payload:?} to {target:?}")
    }
}
