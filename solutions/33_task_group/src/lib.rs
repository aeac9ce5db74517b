//! A group of tasks that succeed or fail together.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// Why a group has no results.
#[derive(Debug, PartialEq)]
pub enum Failure<E> {
    /// The first error that a child gave.
    Child(E),
    /// No child gave an error, but one outlasted the grace and was aborted.
    Overdue,
}

/// Tasks that give a `T` or an `E`, and that do not outlive the group.
pub struct TaskGroup<T, E> {
    /// Each gives its number and its value, unless it failed. Dropping the set aborts them.
    children: JoinSet<Option<(usize, T)>>,
    first_error: Arc<Mutex<Option<E>>>,
    token: CancellationToken,
    grace: Duration,
}

impl<T: Send + 'static, E: Send + 'static> TaskGroup<T, E> {
    /// An empty group, which is cancelled if `parent` is. From then on, its children
    /// have `grace` to end by themselves.
    pub fn new(parent: &CancellationToken, grace: Duration) -> Self {
        let token = parent.child_token();
        Self { children: JoinSet::new(), first_error: Arc::default(), token, grace }
    }

    /// Calls `child` with a token that tells of the group's cancellation, and spawns its future.
    pub fn spawn<F>(&mut self, child: impl FnOnce(CancellationToken) -> F)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        let (number, work) = (self.children.len(), child(self.token.clone()));
        let first_error = Arc::clone(&self.first_error);
        // It cancels however the task ends, even by a panic, unless it is disarmed.
        let alarm = self.token.clone().drop_guard();
        self.children.spawn(async move {
            match work.await {
                Ok(value) => {
                    alarm.disarm();
                    Some((number, value))
                }
                Err(error) => {
                    // In this order, or an error that the alarm causes could get in first.
                    first_error.lock().unwrap().get_or_insert(error);
                    drop(alarm);
                    None
                }
            }
        });
    }

    /// Waits until every child is gone, and gives their values in the order of spawning.
    ///
    /// # Panics
    ///
    /// If a child did.
    pub async fn join(self) -> Result<Vec<T>, Failure<E>> {
        let Self { mut children, first_error, token, grace } = self;
        let mut overdue = pin!(token.cancelled().then(|()| sleep(grace)).fuse());
        let (mut values, mut panic, mut has_aborted) = (BTreeMap::new(), None, false);
        loop {
            let ended = tokio::select! {
                biased;
                ended = children.join_next() => ended,
                () = &mut overdue => {
                    // An abort is only a request, so these too are joined.
                    children.abort_all();
                    continue;
                }
            };
            match ended {
                Some(Ok(value)) => values.extend(value),
                Some(Err(error)) if error.is_panic() => panic = panic.or(Some(error.into_panic())),
                Some(Err(_)) => has_aborted = true,
                None => break,
            }
        }

        if let Some(payload) = panic {
            resume_unwind(payload);
        }
        match first_error.lock().unwrap().take() {
            Some(error) => Err(Failure::Child(error)),
            None if has_aborted => Err(Failure::Overdue),
            None => Ok(values.into_values().collect()),
        }
    }
}
