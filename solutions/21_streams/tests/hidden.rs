//! The hidden checks: one for each rule of the lesson.

use std::cell::Cell;
use std::task::Poll;

use futures::future::LocalBoxFuture;
use futures::{FutureExt, StreamExt, stream};
use probe::{Gate, Task, check, if_stuck, note, race, require, require_eq, spy};
use probe_tokio::scene::{self, Tasks, finish};
use probe_tokio::{ms, until_idle};
use tokio::time::{Instant, sleep, timeout};

use crate::visible::support::{WRONG_TOTAL, batches, sensor, timed, upload_all};

#[check(stage = 2, points = 2)]
async fn the_last_batch_is_not_lost() {
    if_stuck(
        "The input ended, and `batches` never did. Does it give `None` once the input has ended \
         and nothing is held?",
    );
    for length in 0..=7 {
        let readings: Vec<i64> = (0..length).collect();
        let script: Vec<_> = readings.iter().map(|&reading| (0, reading)).collect();
        let seen = timed::<Vec<i64>>(&mut batches(sensor(&script, 0), 3, ms(100))).await;
        let flat: Vec<i64> = seen.iter().flat_map(|(_, batch)| batch.clone()).collect();
        require_eq!(
            flat,
            readings,
            "The batches do not have each reading once, in order. Did the input end while you \
             still held readings? Yield them before you end."
        );
        require_eq!(
            seen,
            readings.chunks(3).map(|batch| (0, batch.to_vec())).collect(),
            "When the input ends, what is held must leave at once, and an empty batch must not. \
             Does it wait for the timer then, or yield without a look whether it holds anything?"
        );
    }
}

#[check(stage = 2, points = 1)]
async fn it_takes_only_what_the_batch_needs() {
    for size in [1, 4] {
        let taken = Cell::new(0);
        let input = stream::iter(0..100).inspect(|_| taken.set(taken.get() + 1));
        let mut stream = batches(input, size, ms(100));
        let first: Option<Vec<i64>> = stream.next().await;
        note(format!("the stream gives {first:?}, and has taken {}", taken.get()));
        require_eq!(
            first,
            Some((0..size as i64).collect()),
            "A batch has `size` readings at most. Do you look at its length after each reading?"
        );
        require!(
            taken.get() == size && stream.held().is_empty(),
            "It took readings beyond the batch that it yielded. Stop polling the input \
             once the batch is full."
        );
    }
}

#[check(stage = 3, points = 2)]
async fn linger_counts_from_the_first_reading_of_each_batch() {
    let trickle = sensor(&[(500, 1), (540, 2), (580, 3), (620, 4)], 2_000);
    let seen = timed::<Vec<i64>>(&mut batches(trickle, 10, ms(100))).await;
    require!(
        seen.iter().any(|(_, batch)| batch.contains(&4)),
        "A reading came after a batch had lingered and left, and it was never yielded. Is the \
         timer that fired cleared with its batch? Does the stream give `None` before its input \
         has ended?"
    );
    require_eq!(
        seen,
        vec![(600, vec![1, 2, 3]), (720, vec![4])],
        "The timer must start with the first reading of a batch: not before it, and not again \
         with each later one. Is it made only when a reading goes into an empty batch?"
    );
    let after_a_full_one = sensor(&[(0, 1), (10, 2), (60, 3)], 2_000);
    require_eq!(
        timed::<Vec<i64>>(&mut batches(after_a_full_one, 2, ms(100))).await,
        vec![(10, vec![1, 2]), (160, vec![3])],
        "The batch after a full one did not leave `linger` after its first reading. Has the full \
         one left its timer running?"
    );
}

#[check(stage = 3, points = 2)]
async fn an_unfinished_batch_survives_a_move_to_another_task() {
    let mut stream = batches(sensor(&[(0, 1), (10, 2)], 5_000), 10, ms(100));
    let next = timeout(ms(30), stream.next()).await;
    note("a timeout gives up on `next` after 30 ms");
    require!(
        next.is_err(),
        "A batch left before it was full, and before `linger` was over. Does it leave when the \
         input is pending, though the timer is too?"
    );
    require_eq!(
        stream.held(),
        &[1_i64, 2][..],
        "`held` must show the unfinished batch. Are the readings kept in the struct, and not in a \
         local of `poll_next`?"
    );

    let mut task = Task::new("next", stream.next());
    require!(
        task.run_until_stalled().is_pending(),
        "The batch left before `linger` was over. Does it leave when the input is pending, though \
         the timer is too?"
    );
    sleep(ms(71)).await;
    require!(
        task.was_woken(),
        "`linger` ran out, and the latest waker was not woken. Do you poll the timer on every \
         poll that ends in `Pending`, or only when you make it?"
    );
}

#[check(stage = 4, points = 2)]
async fn uploads_fill_the_limit_and_keep_to_it() {
    for limit in [1, 3, 40] {
        let (taken, started, gate) =
            (Cell::new(0), Cell::new(0), Gate::new("the way for the uploads to end"));
        let input = stream::repeat(vec![1]).take(100).inspect(|_| taken.set(taken.get() + 1));
        let upload = |_| -> LocalBoxFuture<'_, _> {
            Box::pin(async {
                note("an upload begins");
                started.set(started.get() + 1);
                gate.wait().await;
                Ok(())
            })
        };
        let uploads = upload_all(Box::pin(input), limit, &upload);
        if_stuck(
            "The server answered every upload, and `upload_all` never finished. Is a slot given \
             back when its upload ends? Does the loop end with the stream?",
        );
        let (uploaded, ()) = futures::join!(spy("upload_all", uploads).0, async {
            until_idle().await;
            let running = started.get();
            require!(
                running <= limit,
                "More than `limit` uploads ran at once. Does a new one start only when a slot is \
                 free?",
                "{running} of {limit}"
            );
            require!(
                running == limit,
                "Fewer than `limit` uploads ran, though batches were waiting. Is each awaited \
                 before the next is made? Compare the adapters in the lesson.",
                "{running} of {limit}"
            );
            require!(
                taken.get() <= limit + 1,
                "Batches were taken from the input with no slot for them. A real input has \
                 no end: take one only when there is room."
            );
            gate.open();
        });
        require_eq!(uploaded, Ok(100_usize), WRONG_TOTAL);
    }
}

/// Uploads `[n]` in `n` ms, two at a time, and fails where `n` is odd. Returns
/// the result and the milliseconds that it took.
async fn upload_timed(script: &[(u64, i64)], end: u64) -> (Result<usize, i64>, u128) {
    let start = Instant::now();
    let input = sensor(script, end).map(|reading| vec![reading]);
    let result = upload_all(Box::pin(input), 2, &|batch| {
        Box::pin(async move {
            note(format!("the upload of {batch:?} begins"));
            sleep(ms(batch[0] as u64)).await;
            note(format!("the upload of {batch:?} {}", ["ends", "fails"][batch[0] as usize % 2]));
            if batch[0] % 2 == 0 { Ok(()) } else { Err(batch[0]) }
        })
    })
    .await;
    (result, start.elapsed().as_millis())
}

#[check(stage = 4, points = 2)]
async fn a_slow_upload_holds_only_its_own_slot() {
    require_eq!(
        upload_timed(&[(0, 100), (0, 20), (0, 20), (0, 20), (0, 20)], 0).await,
        (Ok(5), 100),
        "Four quick uploads did not fit beside one slow one. Do they wait behind a slow one? A \
         slot must be free as soon as its upload is done, in whatever order."
    );
    require_eq!(
        upload_timed(&[(0, 100), (90, 10)], 90).await,
        (Ok(2), 100),
        "With a pause in the input, the uploads did not end on time. Does one stand still while \
         the input is pending, or the other way round? Wait for both at once."
    );
}

#[check(stage = 4, points = 1)]
async fn the_first_error_ends_the_uploads() {
    let (result, took) = upload_timed(&[(0, 500), (0, 11), (0, 21)], 900).await;
    require_eq!(
        result,
        Err(11),
        "An upload failed, and `upload_all` must return that error. Is the result of each upload \
         looked at?"
    );
    require!(
        took == 11,
        "An upload failed, and `upload_all` must return that error at once. Does it collect every \
         result before it looks at one?",
        "the upload failed after 11 ms, and `upload_all` returned after {took} ms"
    );
}

#[check(stage = 4, points = 1, seconds = 10)]
fn wakes_may_come_from_other_threads() {
    if_stuck(
        "`linger` ran out on another thread, and the batch never left. Can that happen between a \
         poll's look at the timer and its storing of the waker?",
    );
    scene::explore_deeply(Tasks::Together, || {
        let mut stream = batches(stream::iter([1]).chain(stream::pending()), 2, ms(2));
        let mut task = Task::new("next", stream.next());
        let batch: Option<Vec<i64>> = match task.poll() {
            Poll::Ready(batch) => batch,
            Poll::Pending => finish(&mut task),
        };
        require_eq!(
            batch,
            Some(vec![1]),
            "The batch must leave when `linger` is over. Does it yield what it holds once the \
             timer is ready?"
        );
    });

    if_stuck(
        "The server answered from another thread, and `upload_all` never finished. Can a wake \
         that comes in the middle of a poll be lost?",
    );
    scene::explore(Tasks::Together, || {
        let gate = Gate::new("the way for the uploads to end");
        let upload = |_| gate.wait().map(Ok).boxed_local();
        let input = stream::repeat(vec![1]).take(3).boxed_local();
        let mut task = Task::new("upload_all", upload_all(input, 2, &upload));
        let (uploaded, ()) = race::two(("await", || finish(&mut task)), ("answer", || gate.open()));
        require_eq!(uploaded, Ok(3_usize), WRONG_TOTAL);
    });
}
