//! Unescapes in the caller's buffer, and writes straight through, owing at most half of a pair.

use std::fmt::Write;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_util::codec::{Decoder, Encoder};

pub const ESCAPE: u8 = 0x7D;
pub const FLIP: u8 = 0x20;
pub const RESERVED: [u8; 3] = [0x11, 0x13, ESCAPE];

pub struct Unescape<R> {
    inner: R,
    mask: u8,
}

impl<R> Unescape<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, mask: 0 }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Unescape<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if buffer.remaining() == 0 {
            return Poll::Ready(Ok(()));
        }
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.inner).poll_read(context, buffer))?;
        let filled = buffer.filled_mut();
        if filled.len() == start {
            return Poll::Ready(if self.mask == 0 {
                Ok(())
            } else {
                Err(ErrorKind::UnexpectedEof.into())
            });
        }
        let mut end = start;
        for index in start..filled.len() {
            if self.mask == 0 && filled[index] == ESCAPE {
                self.mask = FLIP;
            } else {
                filled[end] = filled[index] ^ std::mem::take(&mut self.mask);
                end += 1;
            }
        }
        buffer.set_filled(end);
        if end == start { self.poll_read(context, buffer) } else { Poll::Ready(Ok(())) }
    }
}

pub struct Escape<W> {
    inner: W,
    owed: Option<u8>,
}

impl<W: AsyncWrite + Unpin> Escape<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, owed: None }
    }

    fn poll_send(&mut self, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let count = ready!(Pin::new(&mut self.inner).poll_write(context, bytes))?;
        Poll::Ready(if count == 0 { Err(ErrorKind::WriteZero.into()) } else { Ok(count) })
    }

    fn poll_settle(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if let Some(byte) = self.owed {
            ready!(self.poll_send(context, &[byte]))?;
            self.owed = None;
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
        ready!(self.poll_settle(context))?;
        let Some(first) = bytes.first() else { return Poll::Ready(Ok(0)) };
        let plain = bytes.iter().take_while(|byte| !RESERVED.contains(byte)).count();
        if plain > 0 {
            return self.poll_send(context, &bytes[..plain]);
        }
        ready!(self.poll_send(context, &[ESCAPE]))?;
        self.owed = Some(first ^ FLIP);
        Poll::Ready(Ok(1))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_settle(context))?;
        Pin::new(&mut self.inner).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_settle(context))?;
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}

pub struct Netstrings(usize);

impl Netstrings {
    pub fn new(max_len: usize) -> Self {
        Self(max_len)
    }
}

impl Decoder for Netstrings {
    type Item = Bytes;
    type Error = io::Error;

    fn decode(&mut self, source: &mut BytesMut) -> io::Result<Option<Bytes>> {
        let digits = source.iter().take_while(|byte| byte.is_ascii_digit()).count();
        if source.is_empty() {
            return Ok(None);
        }
        let len = str::from_utf8(&source[..digits]).unwrap().parse().unwrap_or(usize::MAX);
        if len > self.0 || (digits > 1 && source[0] == b'0') {
            return Err(ErrorKind::InvalidData.into());
        }
        let comma = digits + 1 + len;
        match (source.get(digits), source.get(comma)) {
            (None | Some(b':'), None) => Ok(None),
            (Some(b':'), Some(b',')) => {
                Ok(Some(source.split_to(comma + 1).freeze().slice(digits + 1..comma)))
            }
            _ => Err(ErrorKind::InvalidData.into()),
        }
    }
}

impl Encoder<Bytes> for Netstrings {
    type Error = io::Error;

    fn encode(&mut self, payload: Bytes, target: &mut BytesMut) -> io::Result<()> {
        if payload.len() > self.0 {
            return Err(ErrorKind::InvalidInput.into());
        }
        write!(target, "{}:", payload.len()).map_err(io::Error::other)?;
        target.extend_from_slice(&payload);
        target.extend_from_slice(b",");
        Ok(())
    }
}
