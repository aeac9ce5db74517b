//! A channel whose items come out in batches, as for writes to a database.
//!
//! The lesson lists what it promises. Test those promises, and not this source:
//! the grader puts other versions behind the same two types.

mod given;
#[doc(hidden)]
pub mod versions;

use std::sync::Arc;
use std::time::Duration;

use versions::Queue;

/// Makes a channel whose batches have up to `limit` items, and wait up to `max_wait` to fill.
///
/// # Panics
///
/// If `limit` is 0.
pub fn channel(limit: usize, max_wait: Duration) -> (Sender, Receiver) {
    assert!(limit > 0, "a batch must have room for an item");
    let queue = versions::in_place()(limit, max_wait);
    (Sender(Arc::clone(&queue)), Receiver(queue))
}

/// Dropping it closes the channel.
pub struct Sender(Arc<dyn Queue>);

/// It needs a tokio runtime.
pub struct Receiver(Arc<dyn Queue>);

impl Sender {
    /// Adds an item. It never waits.
    pub fn send(&self, item: u32) {
        self.0.push(item);
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Receiver {
    /// The next batch, or `None` once the channel is closed and empty.
    pub async fn next_batch(&mut self) -> Option<Vec<u32>> {
        self.0.next_batch().await
    }
}
