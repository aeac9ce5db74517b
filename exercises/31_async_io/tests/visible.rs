//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::task::Poll;

use async_io::Netstrings;
use bytes::{Bytes, BytesMut};
use probe::{check, require, require_eq};
use support::{ESCAPED, PLAIN, Reader, Writer, decode, shown};
use tokio_util::codec::Encoder;

#[check(stage = 1, points = 1)]
fn bytes_are_unescaped_as_they_arrive() {
    let (mut reader, line) = Reader::on_a_line();
    line.send(ESCAPED);
    let (bytes, last) = reader.read_on(b"", 64);
    require!(
        !bytes.is_empty() || last.is_ready(),
        "Bytes had arrived, and the read was pending. Does it wait to fill the buffer? Give what \
         you have: the peer may send no more until it gets an answer."
    );
    require_eq!(
        bytes,
        shown(PLAIN),
        "The reads did not give the original bytes. Is each `ESCAPE` left out, and the byte after \
         it flipped? If you write into `initialize_unfilled`, do you `advance`?"
    );
    require_eq!(
        last,
        Poll::Pending,
        "The line is open and has nothing more, and the read did not wait. Is its `Pending` \
         passed on? `Ready` with no bytes means the end."
    );
    line.end(Ok(()));
    require_eq!(
        reader.read(b"", 64),
        Poll::Ready(Ok(Vec::new())),
        "The line has closed, and the read was not `Ready` with no bytes."
    );
}

/// One byte comes in, and there is none to give yet.
#[check(stage = 1, points = 2)]
fn half_of_a_pair_is_not_the_end() {
    let (mut reader, line) = Reader::on_a_line();
    line.send(b"}");
    require_eq!(
        reader.read(b"", 64),
        Poll::Pending,
        "Only an `ESCAPE` had arrived, and the read did not wait. Does it return after one read of \
         the line, even with nothing to give? Its caller takes that for the end. Read again."
    );
    line.send(b"1");
    require_eq!(
        reader.read_on(b"", 64).0,
        shown(b"\x11"),
        "A pair came in two reads, and did not give its byte. Is the `ESCAPE` remembered in a \
         field? A local variable is gone by the next poll."
    );
}

#[check(stage = 2, points = 1)]
fn a_flush_delivers_all_that_was_written() {
    let mut writer = Writer::with_room(1000);
    require_eq!(writer.write(b""), Poll::Ready(Ok(0)), "A write of no bytes did not give `Ok(0)`.");
    writer.write_all(PLAIN, 0);
    writer.finish(0, Writer::flush);
    require_eq!(
        writer.line.received(),
        shown(ESCAPED),
        "After a flush, the line did not have the escaped bytes. Does `poll_flush` first write out \
         those that you hold? Is each of `RESERVED` sent as `ESCAPE` and its flipped self?"
    );
    require!(
        writer.line.state().flushed == ESCAPED.len(),
        "The bytes reached the line, and it was not flushed after them. Does `poll_flush` end by \
         flushing the line? That may have a buffer too."
    );
}

/// A caller need not flush before it shuts down.
#[check(stage = 3, points = 1)]
fn a_shutdown_delivers_and_then_closes() {
    let mut writer = Writer::with_room(0);
    writer.write_all(PLAIN, 1);
    writer.finish(1, Writer::shut_down);
    require_eq!(
        writer.line.received(),
        shown(ESCAPED),
        "The shutdown ended, and the last bytes never reached the line. Does `poll_shutdown` first \
         write out those that you hold, and wait if it must?"
    );
    require!(
        writer.line.state().is_shut_down,
        "The line was never shut down, so its peer would wait for ever. Does `poll_shutdown` only \
         flush?"
    );
}

#[check(stage = 4, points = 1)]
fn frames_are_encoded_and_decoded() {
    let payloads = ["hello, world", "", "1:a,"];
    let mut codec = Netstrings::new(100);
    let mut wire = BytesMut::new();
    for payload in payloads {
        let encoded = Encoder::encode(&mut codec, Bytes::from(payload), &mut wire);
        require!(encoded.is_ok(), "`encode` refused a payload that is within the limit.");
    }
    require_eq!(
        shown(&wire),
        shown(b"12:hello, world,0:,4:1:a,,"),
        "`encode` did not append each payload as its length, a colon, the payload and a comma."
    );
    for expected in payloads.map(Some).into_iter().chain([None]) {
        require_eq!(
            decode(&mut codec, &mut wire),
            Ok(expected.map(String::from)),
            "The buffer held three frames, and `decode` did not give one for each call. Does it \
             remove the whole frame, comma and all, and no more? A payload may be empty, or hold \
             colons and commas."
        );
    }
}
