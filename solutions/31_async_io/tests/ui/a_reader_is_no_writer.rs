//@ stage: 3
//@ guard
//@ diagnosis: An adapter works in the other direction too, where bytes would pass it unchanged.
//@ diagnosis: Does `Unescape` implement `AsyncWrite`, or `Escape` implement `AsyncRead`?
#![allow(unused)]

use async_io::{Escape, Unescape};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};

fn writes(_: impl AsyncWrite) {}
fn reads(_: impl AsyncRead) {}

fn misuse(reader: Unescape<DuplexStream>, writer: Escape<DuplexStream>) {
    writes(reader); //~ E0277
    reads(writer); //~ E0277
}

fn main() {}

#[cfg(feature = "reference")]
extern crate async_io_solution as async_io;
