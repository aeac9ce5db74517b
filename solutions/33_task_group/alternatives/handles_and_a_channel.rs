//! No `JoinSet`: each child reports on a channel, and a guard aborts it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, resume_unwind};
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

#[derive(Debug, PartialEq)]
pub enum Failure<E> {
    Child(E),
    Overdue,
}

type Report<T, E> = (usize, Result<Result<T, E>, Box<dyn Any + Send>>);

pub struct TaskGroup<T, E> {
    handles: Vec<Aborting>,
    reporter: mpsc::UnboundedSender<Report<T, E>>,
    reports: mpsc::UnboundedReceiver<Report<T, E>>,
    token: CancellationToken,
    grace: Duration,
}

struct Aborting(JoinHandle<()>);

impl Drop for Aborting {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl<T: Send + 'static, E: Send + 'static> TaskGroup<T, E> {
    pub fn new(parent: &CancellationToken, grace: Duration) -> Self {
        let (reporter, reports) = mpsc::unbounded_channel();
        Self { handles: Vec::new(), reporter, reports, token: parent.child_token(), grace }
    }

    pub fn spawn<F>(&mut self, child: impl FnOnce(CancellationToken) -> F)
    where
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        let (number, token, reporter) =
            (self.handles.len(), self.token.clone(), self.reporter.clone());
        let work = AssertUnwindSafe(child(token.child_token())).catch_unwind();
        self.handles.push(Aborting(tokio::spawn(work.map(move |ending| {
            let has_failed = !matches!(ending, Ok(Ok(_)));
            let _ = reporter.send((number, ending));
            if has_failed {
                token.cancel();
            }
        }))));
    }

    pub async fn join(mut self) -> Result<Vec<T>, Failure<E>> {
        let aborts: Vec<_> = self.handles.iter().map(|handle| handle.0.abort_handle()).collect();
        let watchdog = async {
            self.token.cancelled().await;
            tokio::time::sleep(self.grace).await;
            aborts.iter().for_each(|task| task.abort());
            std::future::pending::<()>().await
        };
        tokio::select! {
            _ = futures::future::join_all(self.handles.iter_mut().map(|handle| &mut handle.0)) => {}
            () = watchdog => {}
        }
        let (mut values, mut errors) = (Vec::new(), Vec::new());
        while let Ok((number, ending)) = self.reports.try_recv() {
            match ending.unwrap_or_else(|payload| resume_unwind(payload)) {
                Ok(value) => values.push((number, value)),
                Err(error) => errors.push(Failure::Child(error)),
            }
        }
        errors.extend((values.len() < aborts.len()).then_some(Failure::Overdue));
        values.sort_by_key(|entry| entry.0);
        errors.into_iter().next().map_or(Ok(values.into_iter().map(|entry| entry.1).collect()), Err)
    }
}
