//! Messages over a serial line that reserves some bytes.

use std::io::{self, ErrorKind};
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Buf, BufMut, Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_util::codec::{Decoder, Encoder};

/// Says that the next byte has been flipped.
pub const ESCAPE: u8 = 0x7D;
/// A byte is flipped, and flipped back, by `byte ^ FLIP`.
pub const FLIP: u8 = 0x20;
/// The bytes that are sent escaped: the line's "go on" and "stop", and [`ESCAPE`] itself.
pub const RESERVED: [u8; 3] = [0x11, 0x13, ESCAPE];

/// The most bytes that one read or write handles.
const CHUNK: usize = 4096;

/// Reads escaped bytes from `R`, and gives the original ones.
pub struct Unescape<R> {
    inner: R,
    /// A pair can be split between two reads.
    is_after_escape: bool,
}

impl<R: AsyncRead + Unpin> Unescape<R> {
    /// Wraps `inner`.
    pub fn new(inner: R) -> Self {
        Self { inner, is_after_escape: false }
    }

    fn unescape(&mut self, raw: &[u8], buffer: &mut ReadBuf<'_>) {
        for &byte in raw {
            if mem::take(&mut self.is_after_escape) {
                buffer.put_slice(&[byte ^ FLIP]);
            } else if byte == ESCAPE {
                self.is_after_escape = true;
            } else {
                buffer.put_slice(&[byte]);
            }
        }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Unescape<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let mut space = [0; CHUNK];
        // Until we add a byte, since adding none would mean the end. With no room, ask for nothing.
        while room > 0 && buffer.remaining() == room {
            // Unescaping never adds bytes, so all that we read will fit.
            let mut raw = ReadBuf::new(&mut space[..room.min(CHUNK)]);
            ready!(Pin::new(&mut self.inner).poll_read(context, &mut raw))?;
            match raw.filled() {
                [] if self.is_after_escape => {
                    return Poll::Ready(Err(ErrorKind::UnexpectedEof.into()));
                }
                [] => break,
                raw => self.unescape(raw, buffer),
            }
        }
        Poll::Ready(Ok(()))
    }
}

/// Escapes what it is given, and writes that to `W`.
pub struct Escape<W> {
    inner: W,
    /// Accepted and escaped, and not yet taken by `inner`.
    backlog: BytesMut,
}

impl<W: AsyncWrite + Unpin> Escape<W> {
    /// Wraps `inner`.
    pub fn new(inner: W) -> Self {
        Self { inner, backlog: BytesMut::new() }
    }

    fn poll_drain(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.backlog.is_empty() {
            let written = ready!(Pin::new(&mut self.inner).poll_write(context, &self.backlog))?;
            if written == 0 {
                return Poll::Ready(Err(ErrorKind::WriteZero.into()));
            }
            self.backlog.advance(written);
        }
        Poll::Ready(Ok(()))
    }
}

impl<W: AsyncWrite + Unpin> AsyncWrite for Escape<W> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        // All waiting and failing comes first. Once we take a byte, we must say so.
        ready!(self.poll_drain(context))?;
        let taken = &bytes[..bytes.len().min(CHUNK)];
        for &byte in taken {
            if RESERVED.contains(&byte) {
                self.backlog.put_slice(&[ESCAPE, byte ^ FLIP]);
            } else {
                self.backlog.put_u8(byte);
            }
        }
        Poll::Ready(Ok(taken.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_drain(context))?;
        Pin::new(&mut self.inner).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_drain(context))?;
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}

/// A codec for netstrings, in which `hello` is `5:hello,`.
pub struct Netstrings {
    max_len: usize,
}

/// The digits and the colon that begin a frame.
struct Header {
    size: usize,
    payload_len: usize,
}

impl Netstrings {
    /// A codec for payloads of up to `max_len` bytes.
    pub fn new(max_len: usize) -> Self {
        Self { max_len }
    }

    /// Judges each digit as it comes, so a header cannot go on for ever.
    fn header(&self, source: &[u8]) -> io::Result<Option<Header>> {
        let mut length = None;
        for (index, &byte) in source.iter().enumerate() {
            match (byte, length) {
                (b':', Some(payload_len)) => {
                    return Ok(Some(Header { size: index + 1, payload_len }));
                }
                (_, Some(0)) => return Err(invalid("no colon after a length of 0")),
                (b'0'..=b'9', _) => length = Some(self.with_digit(length.unwrap_or(0), byte)?),
                _ => return Err(invalid("a length that is no number")),
            }
        }
        Ok(None)
    }

    fn with_digit(&self, length: usize, digit: u8) -> io::Result<usize> {
        let longer =
            length.checked_mul(10).and_then(|tens| tens.checked_add((digit - b'0').into()));
        longer
            .filter(|&longer| longer <= self.max_len)
            .ok_or_else(|| invalid("a length over the limit"))
    }
}

// It takes nothing until a frame is whole, so the default `decode_eof` sees any that is cut short.
impl Decoder for Netstrings {
    type Item = Bytes;
    type Error = io::Error;

    fn decode(&mut self, source: &mut BytesMut) -> io::Result<Option<Bytes>> {
        let Some(header) = self.header(source)? else { return Ok(None) };
        let Some(&last) = source[header.size..].get(header.payload_len) else { return Ok(None) };
        if last != b',' {
            return Err(invalid("no comma after its payload"));
        }
        source.advance(header.size);
        let payload = source.split_to(header.payload_len).freeze();
        source.advance(1);
        Ok(Some(payload))
    }
}

impl Encoder<Bytes> for Netstrings {
    type Error = io::Error;

    fn encode(&mut self, payload: Bytes, target: &mut BytesMut) -> io::Result<()> {
        if payload.len() > self.max_len {
            return Err(io::Error::new(ErrorKind::InvalidInput, "the payload is over the limit"));
        }
        target.put_slice(format!("{}:", payload.len()).as_bytes());
        target.put_slice(&payload);
        target.put_u8(b',');
        Ok(())
    }
}

fn invalid(fault: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("a netstring has {fault}"))
}
