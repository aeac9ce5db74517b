//! Spawning a check's own tasks.
//!
//! Tokio compiles well over a hundred functions for each type of future that it spawns.
//! These tasks all have one type, so that is done here, and not on every save.

use std::any::Any;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::task::{JoinError, JoinHandle};

type AnyOutput = Box<dyn Any + Send>;

/// Like [`tokio::spawn`], and far quicker to compile.
pub fn spawn<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> Spawned<T> {
    let handle = spawn_boxed(Box::pin(async { Box::new(future.await) as AnyOutput }));
    Spawned { handle, output: PhantomData }
}

fn spawn_boxed(future: Pin<Box<dyn Future<Output = AnyOutput> + Send>>) -> JoinHandle<AnyOutput> {
    tokio::spawn(future)
}

/// The [`JoinHandle`] of a task from [`spawn`]. Dropping it lets the task run on.
pub struct Spawned<T> {
    handle: JoinHandle<AnyOutput>,
    output: PhantomData<fn() -> T>,
}

impl<T> Spawned<T> {
    /// Asks for the task to be dropped at its next turn.
    pub fn abort(&self) {
        self.handle.abort();
    }

    /// Whether the task has returned, panicked or been dropped.
    pub fn is_finished(&self) -> bool {
        self.handle.is_finished()
    }
}

impl<T: 'static> Future for Spawned<T> {
    type Output = Result<T, JoinError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let unbox = |output: AnyOutput| *output.downcast().expect("`spawn` boxed a `T`");
        Pin::new(&mut self.handle).poll(context).map_ok(unbox)
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;
    use std::panic::resume_unwind;

    use probe::DropCounter;

    use super::*;
    use crate::{paused, until_idle};

    #[test]
    fn a_task_gives_its_output_or_its_panic() {
        paused(async {
            assert_eq!(spawn(async { "output" }).await.unwrap(), "output");
            let panicked = spawn::<()>(async { resume_unwind(Box::new(7_u8)) }).await;
            assert_eq!(panicked.unwrap_err().into_panic().downcast_ref(), Some(&7_u8));
        });
    }

    #[test]
    fn an_abort_drops_the_future() {
        paused(async {
            let futures = DropCounter::new();
            let token = futures.token();
            let task = spawn(async move { (token, pending::<()>().await) });
            until_idle().await;
            assert!(!task.is_finished());
            task.abort();
            until_idle().await;
            assert!(task.is_finished() && futures.alive() == 0);
            assert!(task.await.unwrap_err().is_cancelled());
        });
    }
}
