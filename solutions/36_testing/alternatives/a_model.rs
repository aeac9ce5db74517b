//! One test: short scripts, against a model of when each batch is due.

use std::time::Duration;

pub async fn timed<F: Future>(future: F) -> (F::Output, Duration) {
    let start = tokio::time::Instant::now();
    match tokio::time::timeout_at(start + Duration::from_secs(3600), future).await {
        Ok(output) => (output, start.elapsed()),
        Err(elapsed) => panic!("{elapsed}"),
    }
}

#[probe_suite::graded]
pub mod tests {
    use std::collections::VecDeque;
    use std::task::Poll;
    use std::time::Duration;

    use tokio::time::advance;
    use tokio_test::task;

    const LIMIT: usize = 2;
    const TICK: Duration = Duration::from_millis(40);
    /// An item is due between its second tick and its third.
    const WAIT: Duration = Duration::from_millis(100);

    /// `s` sends, `t` lets a tick pass, `x` closes, `p` polls from a new task, and `c` cancels.
    async fn play(script: &str) {
        let (sender, mut receiver) = batcher::channel(LIMIT, WAIT);
        let (mut sender, mut steps) = (Some(sender), script.chars().zip(0..));
        let mut ages: VecDeque<(u32, u32)> = VecDeque::new();
        'calls: loop {
            let mut call = Box::pin(receiver.next_batch());
            let mut poller: Option<task::Spawn<()>> = None;
            loop {
                let Some((step, number)) = steps.next() else { return };
                match step {
                    's' => {
                        sender.as_ref().unwrap().send(number);
                        ages.push_back((number, 0));
                    }
                    't' => {
                        advance(TICK).await;
                        ages.iter_mut().for_each(|(_, age)| *age += 1);
                    }
                    'x' => sender = None,
                    'c' => continue 'calls,
                    _ => {}
                }
                let must_wake = ages.len() >= LIMIT || sender.is_none();
                assert!(
                    !must_wake || poller.as_ref().is_none_or(task::Spawn::is_woken),
                    "{script}"
                );
                if step != 'p' {
                    continue;
                }
                let mut poll =
                    || poller.insert(task::spawn(())).enter(|cx, _| call.as_mut().poll(cx));
                let found = match poll() {
                    Poll::Pending if must_wake || ages.front().is_some_and(|item| item.1 > 2) => {
                        poll()
                    }
                    Poll::Pending => continue,
                    ready => ready,
                };
                assert!(must_wake || ages.front().is_some_and(|item| item.1 > 2), "{script}");
                let batch: Vec<_> =
                    ages.drain(..ages.len().min(LIMIT)).map(|item| item.0).collect();
                assert_eq!(found, Poll::Ready((!batch.is_empty()).then_some(batch)), "{script}");
                continue 'calls;
            }
        }
    }

    #[tokio::test(start_paused = true)]
    async fn every_script_agrees_with_the_model() {
        for script in ["sssppxpp", "spttptp", "spps", "pxp", "sttpctp"] {
            play(script).await;
        }
        let (sender, mut receiver) = batcher::channel(9, WAIT);
        sender.send(1);
        advance(TICK).await;
        sender.send(2);
        assert!(super::timed(receiver.next_batch()).await.1 < WAIT - TICK / 2);
    }
}
