//! Checks of work that is handed to another thread.

use std::pin::pin;
use std::time::Duration;

use probe::{Gate, Task, if_stuck, require};
use tokio::runtime::Builder;
use tokio::time;

/// Awaits `future`, which waits for a thread that is held at `gate`. It must not
/// be polled over and over, by yielding or on a timer, before the gate opens.
///
/// Call it inside [`real_time`](crate::real_time).
pub async fn require_sleeps_until<T>(gate: &Gate, future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    let mut task = Task::new("caller", future.as_mut());
    for _ in 0..40 {
        if task.polls() == 0 || task.was_woken() {
            require!(task.poll().is_pending(), "The result came before the job had ended.");
        }
        time::pause();
        time::advance(Duration::from_secs(1)).await;
        time::resume();
    }
    require!(
        task.polls() < 15,
        "The task kept waking to ask whether the job had ended. Await something that the job \
         wakes, such as a handle or an async channel."
    );
    drop(task);
    if_stuck("The job was free to end, and its caller never finished. What wakes the caller?");
    gate.open();
    future.await
}

/// Like [`real_time`](crate::real_time), with a single thread in the blocking
/// pool, so that a [`PoolPlug`] can hold the whole pool up.
pub fn with_one_blocking_thread(check: impl Future<Output = ()>) {
    let check = pin!(check);
    let mut builder = Builder::new_current_thread();
    crate::run(builder.enable_all().max_blocking_threads(1), crate::followed(check).as_mut());
}

/// A job that occupies a thread of the blocking pool until this is dropped.
pub struct PoolPlug {
    running: Gate,
    pulled: Gate,
}

impl PoolPlug {
    /// Queues the job, and blocks this thread until it is running.
    pub fn insert() -> Self {
        let plug = Self::queue();
        plug.running.block();
        plug
    }

    /// Blocks this thread while the pool works off its queue, and then holds
    /// the pool up again.
    pub fn let_queued_jobs_run(&mut self) {
        *self = Self::queue();
        self.running.block();
    }

    fn queue() -> Self {
        let running = Gate::new("the way for the check, now that its own job fills the pool");
        let pulled = Gate::new("the way for the pool's next job");
        let plug = Self { running: running.clone(), pulled: pulled.clone() };
        tokio::task::spawn_blocking(move || {
            running.open();
            pulled.block();
        });
        plug
    }
}

impl Drop for PoolPlug {
    fn drop(&mut self) {
        self.pulled.open();
    }
}
