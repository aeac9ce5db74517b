//! Errors carry a ticket that says which was first, and `join` has two plain phases.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use tokio::task::{JoinError, JoinSet};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

#[derive(Debug, PartialEq)]
pub enum Failure<E> {
    Child(E),
    Overdue,
}

pub struct TaskGroup<T, E> {
    set: JoinSet<(usize, Result<T, E>)>,
    tickets: Arc<AtomicUsize>,
    token: CancellationToken,
    grace: Duration,
}

async fn drain<R: 'static>(set: &mut JoinSet<R>, into: &mut Vec<Result<R, JoinError>>) {
    while let Some(ending) = set.join_next().await {
        into.push(ending);
    }
}

impl<T: Send + 'static, E: Send + 'static> TaskGroup<T, E> {
    pub fn new(parent: &CancellationToken, grace: Duration) -> Self {
        Self { set: JoinSet::new(), tickets: Arc::default(), token: parent.child_token(), grace }
    }

    pub fn spawn<F>(&mut self, child: impl FnOnce(CancellationToken) -> F)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        let (number, tickets, token) = (self.set.len(), self.tickets.clone(), self.token.clone());
        let work = child(token.clone());
        self.set.spawn(async move {
            let guard = token.drop_guard();
            let result = work.await;
            if result.is_err() {
                return (tickets.fetch_add(1, SeqCst), result);
            }
            guard.disarm();
            (number, result)
        });
    }

    pub async fn join(mut self) -> Result<Vec<T>, Failure<E>> {
        let mut endings = Vec::new();
        self.token.run_until_cancelled(drain(&mut self.set, &mut endings)).await;
        let _ = timeout(self.grace, drain(&mut self.set, &mut endings)).await;
        self.set.abort_all();
        drain(&mut self.set, &mut endings).await;

        let (count, mut results) = (endings.len(), Vec::new());
        for ending in endings {
            match ending.map_err(JoinError::try_into_panic) {
                Ok(result) => results.push(result),
                Err(Ok(payload)) => resume_unwind(payload),
                Err(Err(_)) => {}
            }
        }
        results.sort_by_key(|entry| entry.0);
        let values = results.into_iter().map(|entry| entry.1).collect::<Result<Vec<T>, E>>();
        Some(values.map_err(Failure::Child)?)
            .filter(|all| all.len() == count)
            .ok_or(Failure::Overdue)
    }
}
