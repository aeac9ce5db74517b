//! Tests for `batcher`. The lesson is in `README.md`.

use std::time::Duration;

/// Awaits `future`, and gives its output and how long it took on tokio's clock.
///
/// # Panics
///
/// If it is not done within an hour of that clock.
pub async fn timed<F: Future>(future: F) -> (F::Output, Duration) {
    drop(future);
    todo!()
}

// In a crate of your own, this would be `#[cfg(test)]`.
#[probe_suite::graded]
pub mod tests {
    use std::time::Duration;

    use batcher::channel;

    const WAIT: Duration = Duration::from_millis(100);

    #[tokio::test(start_paused = true)]
    async fn an_empty_channel_ends_when_it_is_closed() {
        let (sender, mut receiver) = channel(3, WAIT);
        drop(sender);
        assert_eq!(receiver.next_batch().await, None);
    }

    // Add your tests here.
}
