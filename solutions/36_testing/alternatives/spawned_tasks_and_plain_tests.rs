//! No `tokio_test`: receivers are tasks of their own. It also has every kind of test.

use std::time::Duration;

use tokio::time::{Instant, sleep};

pub async fn timed<F: Future>(future: F) -> (F::Output, Duration) {
    let start = Instant::now();
    tokio::select! {
        output = future => (output, Instant::now() - start),
        () = sleep(Duration::from_secs(3600)) => panic!("it hangs"),
    }
}

#[probe_suite::graded]
pub mod tests {
    #[cfg(test)]
    use std::time::Duration;

    const fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    #[should_panic(expected = "room for an item")]
    fn a_limit_of_nothing_is_refused() {
        batcher::channel(0, ms(1));
    }

    #[test]
    #[ignore = "it is not written yet"]
    fn later() {
        unimplemented!()
    }

    #[cfg(any())]
    #[test]
    fn absent() {}

    #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
    async fn everything_comes_out_in_order() -> Result<(), String> {
        let (sender, mut receiver) = batcher::channel(3, ms(60_000));
        (0..8).for_each(|item| sender.send(item));
        drop(sender);
        let mut batches = Vec::new();
        while let Some(batch) = receiver.next_batch().await {
            batches.push(batch);
        }
        let is_right = batches == [vec![0, 1, 2], vec![3, 4, 5], vec![6, 7]];
        is_right.then_some(()).ok_or(format!("{batches:?}"))
    }

    mod on_the_clock {
        use futures::FutureExt as _;
        use tokio::time::{advance, pause, sleep};

        use super::ms;
        use crate::timed;

        /// When a task of its own gets its batch, if items are sent after these `gaps`.
        async fn arrival(limit: usize, gaps: &[u64], then_close: bool) -> u128 {
            let (sender, mut receiver) = batcher::channel(limit, ms(1000));
            let task = tokio::spawn(async move { timed(receiver.next_batch()).await.1 });
            for &gap in gaps {
                sleep(ms(gap)).await;
                sender.send(0);
            }
            sleep(ms(10)).await;
            let _open = (!then_close).then_some(sender);
            task.await.unwrap().as_millis() / 10 * 10
        }

        #[tokio::test(start_paused = true)]
        pub(crate) async fn arrivals() {
            assert_eq!(arrival(5, &[100, 300], false).await, 1100);
            assert_eq!(arrival(2, &[100, 300], false).await, 400);
            assert_eq!(arrival(5, &[100], true).await, 110);
        }

        #[tokio::test(start_paused = true)]
        async fn a_call_may_move_to_another_task() {
            let (sender, mut receiver) = batcher::channel(1, ms(1000));
            let mut call = Box::pin(async move { receiver.next_batch().await });
            assert!(call.as_mut().now_or_never().is_none());
            let task = tokio::spawn(timed(call));
            sleep(ms(10)).await;
            sender.send(1);
            assert!(task.await.unwrap().1 < ms(20));
        }

        #[tokio::test(start_paused = true)]
        async fn a_call_may_be_dropped() {
            let (sender, mut receiver) = batcher::channel(2, ms(1000));
            sender.send(4);
            advance(ms(600)).await;
            assert!(receiver.next_batch().now_or_never().is_none());
            let (batch, took) = timed(receiver.next_batch()).await;
            assert_eq!((batch, took.as_millis() / 10), (Some(vec![4]), 40));
        }

        #[tokio::test]
        async fn the_clock_may_be_paused_by_hand() {
            pause();
            let (sender, mut receiver) = batcher::channel(2, ms(1000));
            sender.send(4);
            assert_eq!(receiver.next_batch().await, Some(vec![4]));
        }
    }
}
