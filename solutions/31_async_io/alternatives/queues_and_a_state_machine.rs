//! Reads ahead and yields in place of a loop, gathers small writes, and keeps a header in the codec.

use std::collections::VecDeque;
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
    raw: VecDeque<u8>,
}

impl<R: AsyncRead + Unpin> Unescape<R> {
    pub fn new(inner: R) -> Self {
        Self { inner, raw: VecDeque::new() }
    }

    fn has_a_byte(&self) -> bool {
        self.raw.len() > usize::from(self.raw.front() == Some(&ESCAPE))
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Unescape<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        if !this.has_a_byte() {
            let mut space = [0; 512];
            let mut read = ReadBuf::new(&mut space);
            ready!(Pin::new(&mut this.inner).poll_read(context, &mut read))?;
            if read.filled().is_empty() {
                return Poll::Ready(if this.raw.is_empty() {
                    Ok(())
                } else {
                    Err(ErrorKind::UnexpectedEof.into())
                });
            }
            this.raw.extend(read.filled());
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        while buffer.remaining() > 0 && this.has_a_byte() {
            let byte = match this.raw.pop_front().unwrap() {
                ESCAPE => this.raw.pop_front().unwrap() ^ FLIP,
                byte => byte,
            };
            buffer.put_slice(&[byte]);
        }
        Poll::Ready(Ok(()))
    }
}

pub struct Escape<W> {
    inner: W,
    queue: Vec<u8>,
}

impl<W: AsyncWrite + Unpin> Escape<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, queue: Vec::new() }
    }
}

impl<W: AsyncWrite + Unpin> AsyncWrite for Escape<W> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if self.queue.len() >= 8192 {
            ready!(self.as_mut().poll_flush(context))?;
        }
        let count = bytes.len().min(8192);
        for &byte in &bytes[..count] {
            match RESERVED.contains(&byte) {
                true => self.queue.extend([ESCAPE, byte ^ FLIP]),
                false => self.queue.push(byte),
            }
        }
        Poll::Ready(Ok(count))
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { inner, queue } = self.get_mut();
        while !queue.is_empty() {
            match ready!(Pin::new(&mut *inner).poll_write(context, queue))? {
                0 => return Poll::Ready(Err(ErrorKind::WriteZero.into())),
                count => drop(queue.drain(..count)),
            }
        }
        Pin::new(inner).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_flush(context))?;
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}

pub struct Netstrings {
    max_len: usize,
    awaited: Option<usize>,
}

impl Netstrings {
    pub fn new(max_len: usize) -> Self {
        Self { max_len, awaited: None }
    }
}

impl Decoder for Netstrings {
    type Item = Bytes;
    type Error = io::Error;

    fn decode(&mut self, source: &mut BytesMut) -> io::Result<Option<Bytes>> {
        let Some(len) = self.awaited else {
            let Some(colon) = source.iter().position(|&byte| byte == b':') else {
                return if source.len() < 32 {
                    Ok(None)
                } else {
                    Err(ErrorKind::InvalidData.into())
                };
            };
            let header = source.split_to(colon + 1);
            let text = String::from_utf8_lossy(&header[..colon]);
            let len = text
                .parse()
                .ok()
                .filter(|len: &usize| len.to_string() == text && *len <= self.max_len);
            self.awaited = Some(len.ok_or(ErrorKind::InvalidData)?);
            return self.decode(source);
        };
        if source.len() <= len {
            source.reserve(len + 1 - source.len());
            return Ok(None);
        }
        self.awaited = None;
        let body = source.split_to(len + 1);
        let payload = body.strip_suffix(b",").ok_or(ErrorKind::InvalidData)?;
        Ok(Some(Bytes::copy_from_slice(payload)))
    }

    fn decode_eof(&mut self, source: &mut BytesMut) -> io::Result<Option<Bytes>> {
        match self.decode(source)? {
            None if self.awaited.is_some() || !source.is_empty() => {
                Err(ErrorKind::UnexpectedEof.into())
            }
            frame => Ok(frame),
        }
    }
}

impl Encoder<Bytes> for Netstrings {
    type Error = io::Error;

    fn encode(&mut self, payload: Bytes, target: &mut BytesMut) -> io::Result<()> {
        if payload.len() > self.max_len {
            return Err(ErrorKind::InvalidInput.into());
        }
        target.extend([payload.len().to_string().as_bytes(), b":", &payload, b","].concat());
        Ok(())
    }
}
