//! A sensor that follows a script, and a consumer that polls only after a wake.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker, ready};
use std::time::Duration;

use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;
use futures::task::AtomicWaker;
use futures::{Stream, StreamExt};
use probe::{note, require, spy};
use probe_tokio::ms;
use streams::Batches;
use tokio::time::{Instant, Sleep, sleep_until};

pub const WRONG_TOTAL: &str = "`upload_all` must return the number of readings. Does it add up the \
    lengths of the batches?";

/// Yields each `(millisecond, reading)` at its time, and ends at `end`.
pub fn sensor(readings: &[(u64, i64)], end: u64) -> Sensor {
    let start = Instant::now();
    let readings = readings.iter().map(|&(time, reading)| (start + ms(time), Some(reading)));
    let script = readings.chain([(start + ms(end), None)]).collect();
    Sensor { script, timer: Box::pin(sleep_until(start)), polls: 0 }
}

pub struct Sensor {
    script: VecDeque<(Instant, Option<i64>)>,
    timer: Pin<Box<Sleep>>,
    polls: usize,
}

impl Stream for Sensor {
    type Item = i64;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<i64>> {
        self.polls += 1;
        require!(
            self.polls < 2_000,
            "The input is polled again and again while it has nothing. That is a busy \
             loop: return `Pending`, and let the input or the timer wake you."
        );
        require!(
            !self.script.is_empty(),
            "The input was polled again after it had returned `None`. Remember that it has ended."
        );
        let (due, reading) = self.script[0];
        if Instant::now() < due {
            self.timer.as_mut().reset(due);
            ready!(self.timer.as_mut().poll(context));
        }
        self.script.pop_front();
        note(
            reading.map_or("the input ends".into(), |reading| format!("the input gives {reading}")),
        );
        Poll::Ready(reading)
    }
}

/// Every item of `stream`, with the millisecond at which it came.
pub async fn timed<T: Debug>(stream: &mut (dyn Stream<Item = T> + Unpin)) -> Vec<(u128, T)> {
    let start = Instant::now();
    let mut items = Vec::new();
    loop {
        let mut next = None;
        only_when_woken(Box::pin(async { next = stream.next().await })).await;
        note(format!("the stream gives {next:?}"));
        let Some(item) = next else { return items };
        require!(
            items.len() < 1_000,
            "The stream yields items without end. Is what it yields taken out of it, and not \
             cloned? Does it give `None` once its input has ended?"
        );
        items.push((start.elapsed().as_millis(), item));
    }
}

/// Gives `future` a waker of its own, so that a stray wake of the check's task
/// cannot stand in for one that the stream has lost.
async fn only_when_woken(future: LocalBoxFuture<'_, ()>) {
    let mut future = spy("next", future).0;
    let relay = Arc::new(Relay { woken: AtomicBool::new(true), check: AtomicWaker::new() });
    let waker = Waker::from(relay.clone());
    poll_fn(|context| {
        relay.check.register(context.waker());
        if !relay.woken.swap(false, SeqCst) {
            return Poll::Pending;
        }
        Pin::new(&mut future).poll(&mut Context::from_waker(&waker))
    })
    .await;
}

struct Relay {
    woken: AtomicBool,
    check: AtomicWaker,
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.woken.store(true, SeqCst);
        self.check.wake();
    }
}

// These two box their arguments, so that the answer's code is compiled only once.

pub fn batches<'a>(
    input: impl Stream<Item = i64> + 'a,
    size: usize,
    linger: Duration,
) -> Batches<LocalBoxStream<'a, i64>> {
    note(format!("call `batches`, with size {size} and linger {linger:?}"));
    streams::batches(input.boxed_local(), size, linger)
}

pub async fn upload_all<'a>(
    input: LocalBoxStream<'a, Vec<i64>>,
    limit: usize,
    upload: &dyn Fn(Vec<i64>) -> LocalBoxFuture<'a, Result<(), i64>>,
) -> Result<usize, i64> {
    note(format!("call `upload_all`, with a limit of {limit}"));
    streams::upload_all(input, limit, upload).await
}

/// Never called, so it costs only a type check.
pub async fn _the_answer_takes_other_types_too() -> Result<usize, ()> {
    let input = streams::batches(sensor(&[], 0), 1, ms(1));
    streams::upload_all(input, 1, |_| async { Ok(()) }).await
}
