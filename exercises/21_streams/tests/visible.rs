//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use futures::stream;
use probe::{Log, check, if_stuck, require_eq};
use probe_tokio::ms;
use streams::changes;
use support::{WRONG_TOTAL, batches, sensor, timed, upload_all};

/// A sensor that reports the same value all night should cost one upload.
#[check(stage = 1, points = 2)]
async fn repeats_are_left_out() {
    if_stuck(
        "`changes` stopped before its end. Does it return `Pending` after a repeat? An input \
         that gives you an item keeps no waker: poll it again until it gives a change, its end \
         or `Pending`.",
    );
    let mut stream = changes(sensor(&[(0, 0), (0, 0), (0, 6), (10, 6), (20, 6), (30, 0)], 40));
    require_eq!(
        timed::<i64>(&mut stream).await,
        vec![(0, 0), (0, 6), (30, 0)],
        "`changes` must yield the first reading, and each that differs from the one just before \
         it. Does it remember each reading that it yields, and start with none? Does it go on \
         after a repeat? These are (millisecond, reading)."
    );
    require_eq!(
        stream.skipped(),
        3_usize,
        "`skipped` must count the readings left out. Is one added for each repeat, in the struct \
         itself?"
    );
}

/// Under load, batches fill up and the timer plays no part.
#[check(stage = 2, points = 1)]
async fn a_full_batch_leaves_at_once() {
    if_stuck(
        "`batches` stopped before its end, and nothing woke the task. Does it return `Pending` \
         after a reading, or at the input's end? Poll the input again until it is pending or the \
         batch is full.",
    );
    let mut stream = batches(sensor(&[(0, 1), (0, 2), (10, 3), (20, 4)], 50), 2, ms(100));
    require_eq!(
        timed::<Vec<i64>>(&mut stream).await,
        vec![(0, vec![1, 2]), (20, vec![3, 4])],
        "Well within `linger`, a batch must leave at the moment that it has `size` readings: no \
         sooner, and no later. No batch may be empty. Does the stream give `None` where it should \
         be `Pending`? These are (millisecond, batch)."
    );
}

/// On a quiet night, a lone reading still gets out.
#[check(stage = 3, points = 2)]
async fn a_batch_lingers_only_so_long() {
    if_stuck("`batches` stopped before its end. Do the input and the timer both get the waker?");
    let mut stream = batches(sensor(&[(0, 1)], 5_000), 10, ms(100));
    require_eq!(
        timed::<Vec<i64>>(&mut stream).await,
        vec![(100, vec![1])],
        "A batch that is not full must leave after `linger`, and only once. Do you keep its \
         timer between polls, and poll it before you return `Pending`?"
    );
}

#[check(stage = 4, points = 1)]
async fn every_batch_is_uploaded() {
    if_stuck(
        "`upload_all` never finished, though its input ends and every upload succeeds. Does the \
         loop end when the stream gives `None`?",
    );
    let log = Log::new();
    let input = stream::iter([vec![1, 2], vec![3], vec![4, 5, 6]]);
    let uploaded = upload_all(Box::pin(input), 2, &|batch| {
        let log = &log;
        Box::pin(async move {
            tokio::time::sleep(ms(10 * batch[0] as u64)).await;
            log.push(format!("{batch:?} is uploaded"));
            Ok(())
        })
    })
    .await;
    log.require(
        &["[1, 2] is uploaded", "[3] is uploaded", "[4, 5, 6] is uploaded"],
        "Each batch must be uploaded, once and to the end. Is the future of each upload awaited, \
         and the stream polled to its end?",
    );
    require_eq!(uploaded, Ok(6), WRONG_TOTAL);
}
