//! How the checks swap one version of the channel for another. Your tests have no use for it.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use crate::given::make as given;

/// Makes a queue from a limit and a longest wait.
pub type Maker = fn(usize, Duration) -> Arc<dyn Queue>;
pub type NextBatch<'a> = Pin<Box<dyn Future<Output = Option<Vec<u32>>> + Send + 'a>>;

/// What the two halves of a channel share.
pub trait Queue: Send + Sync {
    fn push(&self, item: u32);
    fn close(&self);
    fn next_batch(&self) -> NextBatch<'_>;
}

static IN_PLACE: Mutex<Maker> = Mutex::new(given);

/// Has `maker` make every channel from now on.
pub fn put_in_place(maker: Maker) {
    *IN_PLACE.lock().unwrap() = maker;
}

pub(crate) fn in_place() -> Maker {
    *IN_PLACE.lock().unwrap()
}
