//! The hidden checks: bytes split anywhere, a line that is slow or broken, and a hostile peer.

use std::io::{self, ErrorKind};
use std::task::Poll;

use async_io::Netstrings;
use bytes::{Bytes, BytesMut};
use probe::{check, note, require, require_eq};
use tokio_util::codec::{Decoder, Encoder};

use crate::visible::support::{ESCAPED, Fault, PLAIN, Reader, Writer, decode, shown};

/// The most that a writer may accept while its line takes nothing.
const MOST_HELD: usize = 64 * 1024;

#[check(stage = 1, points = 1)]
fn a_read_fits_any_buffer() {
    for (earlier, room) in [("", 64), ("", 1), ("", 2), ("a}b}", 3)] {
        for split in 1..ESCAPED.len() {
            let (mut reader, line) = Reader::on_a_line();
            line.send(&ESCAPED[..split]);
            line.send(&ESCAPED[split..]);
            require_eq!(
                reader.read_on(earlier.as_bytes(), room),
                (shown(PLAIN), Poll::Pending),
                "The bytes came in two parts, and were read into a buffer that was small or partly \
                 filled. They did not all come out, or a read seemed to be the end. Do you read \
                 more than fits, and drop the rest? Do you count only the bytes that this poll adds?"
            );
        }
    }

    let (mut reader, line) = Reader::on_a_line();
    line.send(&ESCAPED.repeat(1200));
    require!(
        reader.read_on(b"", 20_000).0 == shown(&PLAIN.repeat(1200)),
        "A long run of bytes did not come out as it was sent. Is there a fault where your own \
         buffer ends?"
    );
}

#[check(stage = 1, points = 1)]
fn a_buffer_with_no_room_is_not_the_end() {
    let (mut reader, line) = Reader::on_a_line();
    line.send(b"}");
    let _ = reader.read(b"", 64);
    line.send(b"1a");
    note("a read with no room");
    require!(
        !matches!(reader.read(b"", 0), Poll::Ready(Err(_))),
        "A read with no room failed, in the middle of a pair. Did you ask the line for no bytes, \
         and take its answer for the end?"
    );
    require_eq!(
        reader.read_on(b"", 64).0,
        shown(b"\x11a"),
        "Bytes went missing after a read with no room. Did it take some from the line?"
    );
}

#[check(stage = 1, points = 1)]
fn a_bad_ending_is_an_error() {
    let read_to = |bytes: &[u8], ending| {
        let (mut reader, line) = Reader::on_a_line();
        line.send(bytes);
        line.end(ending);
        reader.read_on(b"", 64)
    };
    require_eq!(
        read_to(b"ab", Err(ErrorKind::ConnectionReset)),
        (shown(b"ab"), Poll::Ready(Err(ErrorKind::ConnectionReset))),
        "The line gave some bytes and then failed, and the reads did not give both, in that order. \
         Is the result of its `poll_read` passed on with `?`?"
    );
    require_eq!(
        read_to(b"ab}", Ok(())),
        (shown(b"ab"), Poll::Ready(Err(ErrorKind::UnexpectedEof))),
        "The line closed in the middle of a pair, and the reads did not give the earlier bytes and \
         then `UnexpectedEof`. At the end, do you look whether an `ESCAPE` is waiting?"
    );
    require_eq!(
        read_to(b"}}a", Ok(())),
        (shown(b"]a"), Poll::Ready(Ok(()))),
        "An `ESCAPE` followed an `ESCAPE`, and was not flipped as any other byte would be. Do you \
         test for `ESCAPE` before you look whether a pair has begun?"
    );
}

#[check(stage = 2, points = 1)]
fn a_line_may_take_part_of_a_write() {
    for most in 1..4 {
        let mut writer = Writer::with_room(1000);
        note(format!("the line takes at most {most} of the bytes of each write"));
        writer.line.state().most_per_write = Some(most);
        writer.write_all(&PLAIN.repeat(2), 0);
        writer.finish(0, Writer::flush);
        require_eq!(
            writer.line.received(),
            shown(&ESCAPED.repeat(2)),
            "The line took a few bytes of each write, and after a flush did not have each byte once. \
             Do you remove as many as its `poll_write` says, and go on until none is left?"
        );
    }

    let mut writer = Writer::with_room(4 * MOST_HELD);
    writer.write_all(&vec![b'a'; 2 * MOST_HELD], 0);
    writer.finish(0, Writer::flush);
    require!(
        writer.line.state().received.len() == 2 * MOST_HELD,
        "A large slice did not all reach the line. Does a write count more bytes than it takes?"
    );
}

/// Writes `bytes` over and over until a write has to wait, and gives all that was accepted.
fn fill(writer: &mut Writer, bytes: &[u8]) -> Vec<u8> {
    let mut accepted = Vec::new();
    while accepted.len() <= MOST_HELD
        && let Poll::Ready(result) = writer.write(bytes)
    {
        require!(result.is_ok(), "The line had no room, and a write failed. It should wait.");
        accepted.extend_from_slice(&bytes[..result.unwrap_or_default()]);
    }
    accepted
}

#[check(stage = 2, points = 1)]
fn a_stalled_line_stalls_the_writer() {
    for size in [1000, 2 * MOST_HELD] {
        require!(
            fill(&mut Writer::with_room(0), &vec![b'a'; size]).len() <= MOST_HELD,
            "The line took nothing, and the writer accepted more than 64 KiB. Does a write wait \
             while you hold earlier bytes, and take only a part of a large slice?"
        );
    }
}

#[check(stage = 2, points = 1)]
fn a_pending_write_has_taken_nothing() {
    for room in 0..4 {
        let mut writer = Writer::with_room(room);
        let mut accepted = fill(&mut writer, &b"\x11a".repeat(500));
        note("the pending write is cancelled, and other bytes are written");
        writer.line.make_room(4 * MOST_HELD);
        writer.write_all(b"xyz", 0);
        writer.finish(0, Writer::flush);
        accepted.extend(b"xyz");
        require!(
            writer.line.received() == shown(&accepted).replace("\\x11", "}1"),
            "The line stalled, a pending write was cancelled, and other bytes were written. The \
             line did not get exactly the bytes that writes had counted. Does `poll_write` take \
             bytes and then return `Pending`? Wait first. Or are bytes that you hold lost, or sent \
             twice, when the line is pending?",
            "the line had room for {room}"
        );
    }
}

#[check(stage = 2, points = 1)]
fn a_flush_waits_for_room() {
    for step in 1..4 {
        let mut writer = Writer::with_room(0);
        writer.write_all(PLAIN, step);
        writer.finish(step, Writer::flush);
        require_eq!(
            writer.line.received(),
            shown(ESCAPED),
            "The line was full after every few bytes, and when the flush ended it did not have each \
             of them once. Does `poll_flush` return the `Pending` of its writes, and carry on from \
             there at the next poll?"
        );
    }
}

#[check(stage = 3, points = 1)]
fn the_end_waits_for_the_line() {
    for end in [Writer::flush, Writer::shut_down] {
        let mut writer = Writer::with_room(1000);
        writer.write_all(PLAIN, 0);
        note("the line is slow to flush and to shut down");
        writer.line.state().is_busy = true;
        for _ in 0..2 {
            require!(
                end(&mut writer).is_pending(),
                "A flush or shutdown ended while that of the line was still pending. Is the line's \
                 answer returned, on every poll, even when you hold no bytes?"
            );
        }
        writer.line.state().is_busy = false;
        writer.finish(0, end);
    }
}

#[check(stage = 3, points = 1)]
fn a_failure_of_the_line_is_reported() {
    for (fault, expected) in [
        (Fault::WritesFail, ErrorKind::BrokenPipe),
        (Fault::OneWriteFails, ErrorKind::ConnectionReset),
        (Fault::FlushesFail, ErrorKind::BrokenPipe),
        (Fault::WritesGiveZero, ErrorKind::WriteZero),
    ] {
        for end in [Writer::flush, Writer::shut_down] {
            let mut writer = Writer::with_room(1000);
            note(format!("the line has a fault: {fault:?}"));
            writer.line.state().fault = Some(fault);
            let outcome = match writer.write(b"a") {
                Poll::Ready(Ok(_)) => end(&mut writer),
                other => other.map_ok(drop),
            };
            require_eq!(
                outcome,
                Poll::Ready(Err(expected)),
                "The line failed, and neither the write nor the flush or shutdown after it gave \
                 that error. Is a result of the line dropped? It need not fail twice, so keep an \
                 error that you cannot give at once. An `Ok(0)` from it is `WriteZero`."
            );
        }
    }
}

#[check(stage = 4, points = 1)]
fn a_frame_may_be_split_at_any_byte() {
    let wire = b"10:\xff123456789,0:,2:ab,";
    for step in 1..wire.len() {
        let (mut codec, mut source, mut frames) =
            (Netstrings::new(100), BytesMut::new(), Vec::new());
        for part in wire.chunks(step) {
            source.extend_from_slice(part);
            while frames.len() < 4
                && let Some(frame) = decode(&mut codec, &mut source).transpose()
            {
                frames.push(frame);
            }
        }
        require_eq!(
            frames,
            [&b"\xff123456789"[..], b"", b"ab"].map(|payload| Ok(shown(payload))).to_vec(),
            "Three frames came a few bytes at a time, and were not decoded as they were sent. Does \
             `decode` remove a header, and then return `None` and forget it? Does it wait for the \
             colon and the comma? A payload need not be text."
        );
    }
}

fn decode_alone(wire: &[u8]) -> Result<Option<String>, ErrorKind> {
    note(format!("`{}` arrives", shown(wire)));
    decode(&mut Netstrings::new(12), &mut BytesMut::from(wire))
}

#[check(stage = 4, points = 1)]
fn a_length_has_a_limit() {
    require!(
        decode_alone(b"12:hello, world,").is_ok(),
        "`decode` refused a payload of exactly `max_len` bytes."
    );
    for wire in ["13:", "18446744073709551617:", &"1".repeat(32), &"0".repeat(32)] {
        require_eq!(
            decode_alone(wire.as_bytes()),
            Err(ErrorKind::InvalidData),
            "A length was over the limit, or its digits went on and on, and `decode` did not give \
             `InvalidData`. Does it wait for the payload first, or for a colon that may never come?"
        );
    }

    let mut wire = BytesMut::new();
    let mut encode = |payload: &'static str| {
        let result: io::Result<()> =
            Encoder::encode(&mut Netstrings::new(2), Bytes::from(payload), &mut wire);
        result.map_err(|error| error.kind())
    };
    require_eq!(
        ([encode("ab"), encode("abc")], shown(&wire)),
        ([Ok(()), Err(ErrorKind::InvalidInput)], shown(b"2:ab,")),
        "With a limit of 2, `encode` should take two bytes, and refuse three with `InvalidInput`. \
         Does it look at the limit, before it appends anything?"
    );
}

#[check(stage = 4, points = 1)]
fn a_malformed_frame_is_an_error() {
    require_eq!(
        decode_alone(b"1:ab,"),
        Err(ErrorKind::InvalidData),
        "A payload was not followed by a comma, and `decode` did not give `InvalidData`. Does it \
         skip that byte unseen?"
    );
    for wire in [&b":,"[..], b"x:", b"+1:a,", b"01:a,", b"1 :a,", b"\xff:"] {
        require_eq!(
            decode_alone(wire),
            Err(ErrorKind::InvalidData),
            "A length was not plain digits with no leading zero, and `decode` did not give \
             `InvalidData`. Do you rely on `parse`? It accepts `+1` and `01`."
        );
    }
}

#[check(stage = 4, points = 1)]
fn a_stream_may_not_end_inside_a_frame() {
    let frame = b"2:ab,";
    for arrived in 0..=frame.len() {
        let (mut codec, mut source) = (Netstrings::new(100), BytesMut::from(&frame[..arrived]));
        let _ = decode(&mut codec, &mut source);
        note(format!("the stream ends after {arrived} bytes of a frame of 5"));
        let last: io::Result<Option<Bytes>> = Decoder::decode_eof(&mut codec, &mut source);
        if arrived % frame.len() == 0 {
            require!(
                matches!(last, Ok(None)),
                "The stream ended between frames, and `decode_eof` did not give `None`."
            );
        } else {
            require!(
                last.is_err(),
                "The stream ended inside a frame, and `decode_eof` gave no error. Does your codec \
                 keep a part of the frame in a field? The default looks only at the buffer."
            );
        }
    }
}
