//! The version that `cargo test` runs your tests on. It keeps every promise.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::versions::{NextBatch, Queue};

struct Given {
    limit: usize,
    max_wait: Duration,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    /// Each with the time at which it must go out. Items stay here until a batch
    /// is returned, so a call that is cancelled takes none with it.
    items: VecDeque<(u32, Instant)>,
    is_closed: bool,
}

enum Next {
    Now(Option<Vec<u32>>),
    By(Instant),
    AfterASend,
}

pub fn make(limit: usize, max_wait: Duration) -> Arc<dyn Queue> {
    Arc::new(Given { limit, max_wait, state: Mutex::default(), changed: Notify::new() })
}

impl Given {
    fn look(&self) -> Next {
        let State { items, is_closed } = &mut *self.state.lock().unwrap();
        let Some(&(_, deadline)) = items.front() else {
            return if *is_closed { Next::Now(None) } else { Next::AfterASend };
        };
        if items.len() < self.limit && !*is_closed && Instant::now() < deadline {
            return Next::By(deadline);
        }
        let batch = items.drain(..items.len().min(self.limit));
        Next::Now(Some(batch.map(|(item, _)| item).collect()))
    }
}

impl Queue for Given {
    fn push(&self, item: u32) {
        self.state.lock().unwrap().items.push_back((item, Instant::now() + self.max_wait));
        self.changed.notify_one();
    }

    fn close(&self) {
        self.state.lock().unwrap().is_closed = true;
        self.changed.notify_one();
    }

    fn next_batch(&self) -> NextBatch<'_> {
        Box::pin(async {
            loop {
                match self.look() {
                    Next::Now(batch) => return batch,
                    Next::By(deadline) => drop(timeout_at(deadline, self.changed.notified()).await),
                    Next::AfterASend => self.changed.notified().await,
                }
            }
        })
    }
}
