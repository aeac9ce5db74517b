//! Tests for `batcher`.

use std::time::Duration;

use tokio::time::{Instant, timeout};

/// On a paused clock, this passes as soon as nothing else can happen.
const PATIENCE: Duration = Duration::from_secs(60 * 60);

/// Awaits `future`, and gives its output and how long it took on tokio's clock.
///
/// # Panics
///
/// If it is not done within an hour of that clock.
pub async fn timed<F: Future>(future: F) -> (F::Output, Duration) {
    let start = Instant::now();
    let output = timeout(PATIENCE, future).await.expect("the future should be done by now");
    (output, start.elapsed())
}

#[probe_suite::graded]
pub mod tests {
    use std::pin::pin;
    use std::time::Duration;

    use batcher::{Receiver, channel};
    use tokio::time::{sleep, timeout};
    use tokio_test::{assert_pending, task};

    use super::timed;

    const WAIT: Duration = Duration::from_millis(100);
    const LATENESS: Duration = Duration::from_millis(5);

    /// The next batch must be `items`, and must come after `due`.
    async fn expect(receiver: &mut Receiver, items: &[u32], due: Duration) {
        let (batch, took) = timed(receiver.next_batch()).await;
        assert_eq!(batch.as_deref(), Some(items));
        assert!(took >= due, "it came after only {took:?}");
        assert!(took <= due + LATENESS, "it took {took:?}");
    }

    #[tokio::test(start_paused = true)]
    async fn full_batches_come_at_once_and_in_order() {
        let (sender, mut receiver) = channel(2, WAIT);
        (1..=4).for_each(|item| sender.send(item));
        expect(&mut receiver, &[1, 2], Duration::ZERO).await;
        expect(&mut receiver, &[3, 4], Duration::ZERO).await;
    }

    #[tokio::test(start_paused = true)]
    async fn closing_gives_the_rest_and_then_the_end() {
        let (sender, mut receiver) = channel(3, WAIT);
        sender.send(7);
        drop(sender);
        expect(&mut receiver, &[7], Duration::ZERO).await;
        assert_eq!(timed(receiver.next_batch()).await.0, None);
    }

    #[tokio::test(start_paused = true)]
    async fn a_lone_item_waits_for_company() {
        let (sender, mut receiver) = channel(3, WAIT);
        sender.send(8);
        expect(&mut receiver, &[8], WAIT).await;
    }

    #[tokio::test(start_paused = true)]
    async fn a_later_item_does_not_hold_the_first_up() {
        let (sender, mut receiver) = channel(3, WAIT);
        sender.send(1);
        let straggler = async {
            sleep(WAIT / 4).await;
            sender.send(2);
        };
        tokio::join!(expect(&mut receiver, &[1, 2], WAIT), straggler);
    }

    // Awaiting would prove nothing in these three: any later poll finds the batch.
    #[tokio::test(start_paused = true)]
    async fn filling_a_batch_wakes_the_receiver() {
        let (sender, mut receiver) = channel(2, WAIT);
        sender.send(1);
        let mut next = task::spawn(receiver.next_batch());
        assert_pending!(next.poll());
        sender.send(2);
        assert!(next.is_woken(), "the batch is full");
    }

    #[tokio::test(start_paused = true)]
    async fn closing_wakes_the_receiver() {
        let (sender, mut receiver) = channel(2, WAIT);
        let mut next = task::spawn(receiver.next_batch());
        assert_pending!(next.poll());
        drop(sender);
        assert!(next.is_woken(), "the channel is closed");
    }

    #[tokio::test(start_paused = true)]
    async fn the_task_that_polled_last_is_woken() {
        let (sender, mut receiver) = channel(1, WAIT);
        let mut next = pin!(receiver.next_batch());
        assert_pending!(task::spawn(next.as_mut()).poll());
        let mut second_task = task::spawn(next);
        assert_pending!(second_task.poll());
        sender.send(1);
        assert!(second_task.is_woken(), "the future has moved to this task");
    }

    #[tokio::test(start_paused = true)]
    async fn a_cancelled_call_loses_no_item_and_no_time() {
        let (sender, mut receiver) = channel(3, WAIT);
        sender.send(9);
        assert!(timeout(WAIT / 2, receiver.next_batch()).await.is_err());
        expect(&mut receiver, &[9], WAIT / 2).await;
    }
}
