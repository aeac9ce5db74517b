//! A group of tasks that succeed or fail together. The lesson is in `README.md`.

use std::marker::PhantomData;
use std::time::Duration;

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
    // Replace this with what the group must keep.
    results: PhantomData<fn() -> (T, E)>,
}

impl<T: Send + 'static, E: Send + 'static> TaskGroup<T, E> {
    /// An empty group, which is cancelled if `parent` is. From then on, its children
    /// have `grace` to end by themselves.
    pub fn new(parent: &CancellationToken, grace: Duration) -> Self {
        let _ = (parent, grace);
        Self { results: PhantomData }
    }

    /// Calls `child` with a token that tells of the group's cancellation, and spawns its future.
    pub fn spawn<F>(&mut self, child: impl FnOnce(CancellationToken) -> F)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        drop(child);
        todo!("start the child")
    }

    /// Waits until every child is gone, and gives their values in the order of spawning.
    ///
    /// # Panics
    ///
    /// If a child did.
    pub async fn join(self) -> Result<Vec<T>, Failure<E>> {
        todo!("wait for the children")
    }
}
