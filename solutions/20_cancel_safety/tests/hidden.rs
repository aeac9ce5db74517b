//! The hidden checks: one for each rule of the lesson.

use std::io::ErrorKind::{ConnectionReset, UnexpectedEof};
use std::panic::AssertUnwindSafe;
use std::task::Poll;

use cancel_safety::{FrameReader, Journal, collect_for, record};
use futures::FutureExt;
use probe::{Task, check, fail, if_stuck, note, require, require_eq};
use probe_tokio::scene::{self, LONG, Tasks, finish};
use probe_tokio::{ms, on_time, spawn, timed};
use tokio::task::coop::consume_budget;
use tokio::task::yield_now;
use tokio::time::{advance, sleep};

use crate::visible::support::{Frames, Wire, connect, encode, next};

#[check(stage = 1, points = 2, guard)]
async fn frames_of_any_size_come_out_whole() {
    let long = |length: usize| (0..=250).cycle().take(length).collect();
    for frames in [
        vec![b"ab".to_vec(), vec![], b"c".to_vec(), vec![]],
        vec![long(300), long(65_535), long(1)],
    ] {
        let (wire, mut reader) = connect();
        wire.send(&encode(&frames));
        for frame in frames {
            let Ok(found) = AssertUnwindSafe(next(&mut reader)).catch_unwind().await else {
                fail!(
                    "`next_frame` panicked. Does it index only bytes that have arrived? Is the \
                     length a `usize` before you add to it? 65,535 + 2 overflows a `u16`.",
                    "the frame has {} bytes",
                    frame.len()
                )
            };
            require!(
                found == Ok(Some(frame.clone())),
                "Several frames arrived at once, and one did not come out whole. Do you take \
                 each frame out of the buffer, with its length, and keep what follows it? The \
                 length is big-endian, and may be anything from 0 to 65,535.",
                "the frame has {} bytes",
                frame.len()
            );
        }
    }
}

#[check(stage = 1, points = 2, guard)]
async fn the_input_may_end_or_fail_anywhere() {
    for cut in 0..4 {
        for ending in [Ok(()), Err(ConnectionReset)] {
            let (wire, mut reader) = connect();
            wire.send(&b"\x00\x01a\x00\x02bc"[..3 + cut]);
            wire.end(ending);
            require_eq!(
                next(&mut reader).await,
                Ok(Some(b"a".to_vec())),
                "A frame that arrived whole before the end was lost. Do you look for a whole \
                 frame in the buffer before each read?"
            );
            let (expected, diagnosis) = match (ending, cut) {
                (Err(kind), _) => (
                    Err(kind),
                    "An error of the source should be passed on. Does the read have its `?`?",
                ),
                (Ok(()), 0) => (
                    Ok(None),
                    "An input that ends between two frames should give `None`. Is a read of 0 \
                     with nothing in the buffer taken as a clean end?",
                ),
                (Ok(()), _) => (
                    Err(UnexpectedEof),
                    "The input ended within a frame, which should give `UnexpectedEof`. After a \
                     read of 0, do you look whether bytes are left over?",
                ),
            };
            require_eq!(next(&mut reader).await, expected, diagnosis);
        }
    }
}

/// Polls one `next_frame` up to `polls` times, and then drops it.
async fn attempt(reader: &mut FrameReader<Wire>, polls: usize, frames: &mut Frames) {
    let mut task = Task::new("read", next(reader));
    for _ in 0..polls {
        if let Poll::Ready(frame) = task.poll() {
            return frames.extend(frame.ok().flatten());
        }
        yield_now().await;
    }
}

/// Reads to the end of the input, or to one frame more than `expected`.
async fn read_the_rest(reader: &mut FrameReader<Wire>, expected: usize, frames: &mut Frames) {
    while frames.len() <= expected
        && let Ok(Some(frame)) = next(reader).await
    {
        frames.push(frame);
    }
}

/// Drops no read, so that a fault here is not taken for one of cancellation.
async fn read_byte_by_byte(expected: &Frames) {
    let (wire, mut reader) = connect();
    let bytes = encode(expected);
    spawn(async move {
        for byte in bytes {
            wire.send(&[byte]);
            sleep(ms(1)).await;
        }
        wire.end(Ok(()));
    });
    let mut frames = Frames::new();
    read_the_rest(&mut reader, expected.len(), &mut frames).await;
    require!(
        frames == *expected,
        "Frames arrived one byte at a time, and did not come out whole. A read may bring any \
         part of a frame, even half of its length.",
        "it gave {frames:?}"
    );
}

#[check(stage = 1, points = 3)]
async fn a_read_may_be_dropped_after_any_poll() {
    let expected: Frames = vec![b"hello".to_vec(), vec![], b"x".to_vec(), b"bye".to_vec()];
    let bytes = encode(&expected);
    read_byte_by_byte(&expected).await;
    for polls in 1..=3 {
        for piece in 1..=bytes.len() {
            let (wire, mut reader) = connect();
            let mut frames = Frames::new();
            for piece in bytes.chunks(piece) {
                wire.send(piece);
                attempt(&mut reader, polls, &mut frames).await;
                attempt(&mut reader, polls, &mut frames).await;
            }
            wire.end(Ok(()));
            read_the_rest(&mut reader, expected.len(), &mut frames).await;
            require!(
                frames == expected,
                "Reads were dropped midway, and the frames did not come out whole. At every \
                 `.await`, each byte that was taken must be in the reader, with no padding for \
                 the next read. Do you use `read_exact` or `read_u16`? They keep some in their \
                 own future.",
                "with pieces of {piece} bytes and {polls} polls for each read, it gave {frames:?}"
            );
        }
    }
    drop_reads_in_a_long_burst().await;
}

/// Some awaits are pending only once the task has used up tokio's budget of 128
/// operations. What is spent beforehand decides which of them that hits.
async fn drop_reads_in_a_long_burst() {
    let expected: Frames = (0..150).map(|number| vec![number]).collect();
    for spent in 0..3 {
        let (wire, mut reader) = connect();
        wire.send(&encode(&expected));
        wire.end(Ok(()));
        yield_now().await;
        for _ in 0..spent {
            consume_budget().await;
        }
        let mut frames = Frames::new();
        for _ in 1..expected.len() {
            attempt(&mut reader, 1, &mut frames).await;
        }
        read_the_rest(&mut reader, expected.len(), &mut frames).await;
        require!(
            frames == expected,
            "Many frames were waiting, a read was dropped at its first `Pending`, and they did not \
             all come out. Even an await that is nearly always ready, such as `consume_budget` or \
             a free lock, can be the last. Await nothing while a frame is outside the reader.",
            "{} of {} frames came out",
            frames.len(),
            expected.len()
        );
    }
}

async fn collect(
    reader: &mut FrameReader<Wire>,
    millis: u64,
) -> (Result<Frames, std::io::ErrorKind>, std::time::Duration) {
    note(format!("call `collect_for`, with a window of {millis} ms"));
    let (frames, took) = timed("collect", collect_for(reader, ms(millis))).await;
    (frames.map_err(|error| error.kind()), took)
}

#[check(stage = 2, points = 1, guard)]
async fn a_window_closes_when_the_input_ends() {
    for (ending, expected) in
        [(Ok(()), Ok(vec![b"a".to_vec()])), (Err(ConnectionReset), Err(ConnectionReset))]
    {
        let (wire, mut reader) = connect();
        wire.send(b"\x00\x01a");
        wire.end(ending);
        if_stuck(
            "`collect_for` never returned, though the input had ended. Does a `None` from \
             `next_frame` end the loop?",
        );
        let (frames, took) = collect(&mut reader, 50).await;
        require_eq!(
            frames,
            expected,
            "`collect_for` should return its frames at the end of the input, and pass an error \
             on. Does its arm tell `Some`, `None` and an error apart?"
        );
        require!(
            on_time(took, ms(0)),
            "`collect_for` should return as soon as the input ends. Does a pattern switch that \
             branch off, so that it waits for the deadline?"
        );
    }
}

#[check(stage = 2, points = 1)]
async fn a_frame_may_span_two_windows() {
    let (wire, mut reader) = connect();
    if_stuck(
        "`collect_for` did not return when its window had passed. It must not wait for a frame to end.",
    );
    wire.send(b"\x00\x01a\x00\x03b");
    let (frames, took) = collect(&mut reader, 20).await;
    require!(
        on_time(took, ms(20)),
        "`collect_for` should return when its window has passed. Is the deadline polled while a \
         frame is half read?"
    );
    require_eq!(
        frames,
        Ok(vec![b"a".to_vec()]),
        "`collect_for` should return the whole frames that it has. Does it return its list when \
         the deadline wins, and no error?"
    );
    wire.send(b"cd");
    require_eq!(
        collect(&mut reader, 20).await.0,
        Ok(vec![b"bcd".to_vec()]),
        "A frame that had partly arrived when one window closed should come out in the next. Is \
         the buffer cleared, or is there a second one inside `collect_for`?"
    );
}

#[check(stage = 2, points = 1)]
async fn a_flood_does_not_hold_the_window_open() {
    let (wire, mut reader) = connect();
    if_stuck(
        "Frames kept coming, and `collect_for` never returned. Is there one deadline, which is \
         polled even when a frame is ready?",
    );
    wire.flood();
    // The paused clock does not move by itself while a task is busy.
    spawn(async {
        loop {
            advance(ms(1)).await;
        }
    });
    let frames = collect(&mut reader, 3).await.0;
    require!(
        frames.is_ok_and(|frames| !frames.is_empty()),
        "`collect_for` should return the frames that came before the window closed. Does it \
         return its list when the deadline wins?"
    );
}

#[check(stage = 3, points = 1, guard)]
async fn a_quick_record_adds_no_warning() {
    if_stuck(
        "`record` did not finish, though the lock was free. Does it take the lock twice, or wait \
         for it behind a future of its own?",
    );
    for busy in [0, 15] {
        let journal = Journal::default();
        if busy > 0 {
            note("another task locks the journal");
            let held = journal.clone().lock_owned().await;
            spawn(async move {
                sleep(ms(busy)).await;
                note("another task unlocks the journal");
                drop(held);
            });
        }
        note("call `record`, with a patience of 20 ms");
        let ((), took) = timed("record", record(&journal, "logout", ms(20))).await;
        require!(
            on_time(took, ms(busy)),
            "`record` should finish as soon as the lock is free. Does it wait out `patience` even \
             after the write has ended?"
        );
        sleep(ms(30)).await;
        require_eq!(
            *journal.lock().await,
            vec!["logout".to_owned()],
            "The lock came within `patience`, so the journal should have the line once, and no \
             warning. Is the line written twice, or does a timer that it spawned still fire?"
        );
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn the_journal_is_shared_between_threads() {
    if_stuck(
        "`record` did not finish, though nothing else kept the lock. Can it miss the moment when \
         the lock comes free?",
    );
    scene::explore_deeply(Tasks::Together, || {
        let journal = Journal::default();
        let add = |line| finish(&mut Task::new(line, record(&journal, line, LONG)));
        scene::two(("record a", || add("a")), ("record b", || add("b")));
        let lines = probe::block_on(journal.lock()).concat();
        require!(
            lines == "ab" || lines == "ba",
            "Two threads recorded at once, well within `patience`, and the journal does not have \
             just their two lines. Does `record` count on a lock that it has let go of?",
            "it has {lines:?}"
        );
    });
    scene::explore(Tasks::Together, || {
        let journal = Journal::default();
        let held = probe::block_on(journal.lock());
        let mut task = Task::new("record", record(&journal, "a", ms(2)));
        scene::two(("record", || finish(&mut task)), ("unlock", || drop(held)));
        let lines = probe::block_on(journal.lock()).concat();
        require!(
            ["a", "aslow", "slowa"].contains(&lines.as_str()),
            "The lock came free just as `patience` ran out. The journal should have the line \
             once, and at most one warning. Can a write be both given up and completed?",
            "it has {lines:?}"
        );
    });
}
