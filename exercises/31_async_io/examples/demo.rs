//! Sends three messages over a line that holds four bytes, and shows what is on the wire.
//!
//! Try a line of one byte, or a limit of 5 for the receiver.

use std::io;

use async_io::{Escape, Netstrings, Unescape};
use bytes::Bytes;
use futures::{SinkExt, TryStreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio_util::codec::{FramedRead, FramedWrite};

const LINE: usize = 4;

async fn send(line: DuplexStream) -> io::Result<()> {
    let mut frames = FramedWrite::new(Escape::new(line), Netstrings::new(100));
    for message in ["hello", "stop\x13go\x11", "{}"] {
        frames.send(Bytes::from(message)).await?;
    }
    frames.close().await
}

/// Passes bytes on, and prints them.
async fn tap(mut from: DuplexStream, mut to: DuplexStream) -> io::Result<()> {
    let mut bytes = Vec::new();
    while from.read_buf(&mut bytes).await? > 0 {
        println!("    on the wire: {}", bytes.escape_ascii());
        to.write_all(&bytes).await?;
        bytes.clear();
    }
    Ok(())
}

async fn receive(line: DuplexStream) -> io::Result<()> {
    let mut frames = FramedRead::new(Unescape::new(line), Netstrings::new(100));
    while let Some(message) = frames.try_next().await? {
        println!("received {message:?}");
    }
    println!("The line has closed between two frames.");
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let ((sender, tap_in), (tap_out, receiver)) = (duplex(LINE), duplex(LINE));
    tokio::try_join!(
        probe::traced("receive", receive(receiver)),
        probe::traced("tap", tap(tap_in, tap_out)),
        probe::traced("send", send(sender)),
    )?;
    Ok(())
}
