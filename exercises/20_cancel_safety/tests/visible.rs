//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use cancel_safety::{Journal, collect_for, record};
use probe::{check, fail, if_stuck, note, require, require_eq, spy};
use probe_tokio::{ms, on_time, spawn, timed};
use support::{Frames, connect, next};
use tokio::time::{sleep, timeout};

/// The lesson's diagram. `timeout` drops its future just as `select!` does.
#[check(stage = 1, points = 2)]
async fn a_cancelled_read_loses_nothing() {
    let (wire, mut reader) = connect();
    wire.send(b"\x00\x02hi");
    require_eq!(
        next(&mut reader).await,
        Ok(Some(b"hi".to_vec())),
        "One frame arrived whole, and `next_frame` did not give it. It is a big-endian length in \
         two bytes, which you leave out, and then that many bytes. Do you cut it out of the \
         buffer at the right places? Does the read have room? `read` on an empty `Vec` gives 0, \
         where `read_buf` appends."
    );

    let (wire, mut reader) = connect();
    wire.send(b"\x00\x05");
    let early = timeout(ms(10), spy("read 1", next(&mut reader)).0).await;
    require!(
        early.is_err(),
        "`next_frame` returned before the whole frame had arrived. One read may bring only a \
         part. Does it read on until it has the two bytes of length, and that many more?"
    );
    wire.send(b"hello");
    wire.end(Ok(()));
    require_eq!(
        spy("read 2", next(&mut reader)).0.await,
        Ok(Some(b"hello".to_vec())),
        "A read was dropped once it had taken the length, and the next one did not give the \
         frame. Did those bytes go with it? Keep them in the reader, and not in the future. Or \
         did it leave padding in the buffer, for bytes that never came?"
    );
}

/// A frame arrives every 10 ms, so there is never a gap as long as the window.
#[check(stage = 2, points = 2)]
async fn a_trickle_does_not_extend_the_window() {
    let (wire, mut reader) = connect();
    spawn(async move {
        for number in 1..=9 {
            sleep(ms(10)).await;
            wire.send(&[0, 1, number]);
        }
    });
    if_stuck("`collect_for` never returned. Does it wait for a frame once its window has passed?");
    note("call `collect_for`, with a window of 35 ms");
    let (frames, took) = timed("collect", collect_for(&mut reader, ms(35))).await;
    require!(
        took >= ms(35),
        "`collect_for` returned before its window had passed. Is the sleep one of `window`? Does \
         the loop go on after a frame?"
    );
    require!(
        on_time(took, ms(35)),
        "`collect_for` returned some time after its window had passed. Does the deadline restart \
         with each frame? Make it once, outside the loop, and on tokio's clock: \
         `std::time::Instant` does not follow that.",
        "a window of 35 ms took {took:?}"
    );
    let expected: Frames = vec![vec![1], vec![2], vec![3]];
    require_eq!(
        frames.ok(),
        Some(expected),
        "`collect_for` should return the frames that arrived in its window. Is each pushed, and \
         is the list returned when the deadline wins?"
    );
}

/// Another task has the journal for 50 ms, which is longer than our patience.
#[check(stage = 3, points = 3)]
async fn a_slow_record_still_finishes() {
    if_stuck(
        "The other task let go of the lock, and `record` never finished. Did the lock go to a \
         future that you no longer poll, while the task waits behind it? Drop that future, keep \
         polling it, or spawn it. A `drop` of what `pin!` gives drops only a reference: end its \
         block.",
    );
    let journal = Journal::default();
    note("another task locks the journal");
    let held = journal.clone().lock_owned().await;
    spawn(async move {
        sleep(ms(50)).await;
        note("another task unlocks the journal");
        drop(held);
    });
    note("call `record`, with a patience of 20 ms");
    let ((), took) = timed("record", record(&journal, "login", ms(20))).await;
    require!(
        on_time(took, ms(50)),
        "`record` should wait for the lock, and finish as soon as it is free. Does it give up \
         after `patience`, or sleep between tries?"
    );
    let Ok(mut lines) = journal.try_lock().map(|lines| Vec::<String>::clone(&lines)) else {
        fail!(
            "`record` returned, and the journal is still locked. Was a write of its own still to \
             come? Wait for both."
        )
    };
    // Either order will do.
    if lines.first().is_some_and(|line| line == "slow") {
        lines.reverse();
    }
    require_eq!(
        lines,
        vec!["login".to_owned(), "slow".to_owned()],
        "The journal should have the line and the warning, once each. If a write is dropped, is \
         it made again? Is the wait measured on tokio's clock?"
    );
}
