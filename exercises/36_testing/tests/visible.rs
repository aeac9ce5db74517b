//! These checks run your tests, each time on another version of the channel.

use std::sync::Arc;
use std::time::Duration;

use batcher::versions::{NextBatch, Queue, given, put_in_place};
use probe::{check, if_stuck, require, require_eq};
use probe_tokio::suite::{Suite, Version};
use probe_tokio::{ms, on_time};
use testing::{tests, timed};
use tokio::time::{Instant, sleep};

/// The given version, with each batch passed through a function.
struct Altered(Arc<dyn Queue>, fn(&mut [u32]));

impl Queue for Altered {
    fn push(&self, item: u32) {
        self.0.push(item);
    }

    fn close(&self) {
        self.0.close();
    }

    fn next_batch(&self) -> NextBatch<'_> {
        Box::pin(async {
            let mut batch = self.0.next_batch().await?;
            self.1(&mut batch);
            Some(batch)
        })
    }
}

fn altered(limit: usize, max_wait: Duration, alter: fn(&mut [u32])) -> Arc<dyn Queue> {
    Arc::new(Altered(given(limit, max_wait), alter))
}

const RIGHT: &[Version] =
    &[|| put_in_place(|limit, wait| altered(limit, wait, |_| {})), || put_in_place(given)];

// First, since a test that uses a faulty `timed` fails through no fault of its own.
#[check]
async fn timed_reads_the_paused_clock() {
    sleep(ms(7)).await;
    let half_an_hour = ms(30 * 60 * 1000);
    let (output, took): (u8, Duration) = timed(async {
        sleep(half_an_hour).await;
        5
    })
    .await;
    require_eq!(output, 5, "`timed` did not give the output of its future.");
    require!(
        on_time(took, half_an_hour),
        "A future took half an hour of the paused clock, and `timed` gave another time. Does it \
         use `std`'s `Instant`, which goes on reading the real clock?",
        "It gave {took:?}."
    );
}

#[check]
async fn timed_gives_up_after_an_hour() {
    if_stuck("`timed` waited for ever on a future that never ends. Does it have a `timeout`?");
    let start = Instant::now();
    let tasks = tokio::task::LocalSet::new();
    let ended = tasks.run_until(tasks.spawn_local(timed(std::future::pending::<()>()))).await;
    require!(ended.is_err(), "`timed` returned, though its future never ended.");
    require!(
        on_time(start.elapsed(), ms(60 * 60 * 1000)),
        "`timed` panicked at another time than after an hour.",
        "It did after {:?}.",
        start.elapsed()
    );
}

#[check(guard, seconds = 10)]
fn the_tests_pass_on_the_given_version() {
    Suite::new(tests::graded(), RIGHT).require_passes(
        "A test fails on the given version, which keeps every promise. Does the test expect \
         something that the lesson does not promise?",
    );
}

#[check(seconds = 10)]
fn they_catch_items_out_of_order() {
    let reversed = || put_in_place(|limit, wait| altered(limit, wait, <[u32]>::reverse));
    Suite::new(tests::graded(), RIGHT)
        .require_catch(reversed, "the items of a batch are in the wrong order.");
}
