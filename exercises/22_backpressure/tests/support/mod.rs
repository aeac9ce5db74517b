//! A bucket to list, and a database that can stall.

use std::sync::Arc;

use backpressure::Catalog;
use futures::future::BoxFuture;
use futures::stream::{self, BoxStream, StreamExt};
use probe::{DropCounter, Gate, Log, if_stuck, note, spy};
use probe_tokio::pause;
use tokio::sync::mpsc::Receiver;
use tokio::task::JoinHandle;

pub const ADD_REFUSED: &str = "`add` refused a name. Is the actor spawned, with the receiver of \
    this mailbox? Does its loop go on after a request?";

/// The numbers below `length`. The counter has made a token for each one taken.
pub fn bucket(length: u64) -> (BoxStream<'static, u64>, DropCounter) {
    let taken = DropCounter::new();
    let counter = taken.clone();
    (stream::iter(0..length).inspect(move |_| drop(counter.token())).boxed(), taken)
}

/// A job that takes as many milliseconds as its item says.
pub async fn delay(item: u64) -> u64 {
    note(format!("a job of {item} ms begins"));
    pause(item).await;
    note(format!("the job of {item} ms ends"));
    item
}

/// The answer's `stage`. The jobs are boxed, so that it is compiled only once.
pub fn stage<Job: Future<Output = u64> + Send + 'static>(
    input: Receiver<u64>,
    workers: usize,
    capacity: usize,
    work: impl Fn(u64) -> Job + Send + Sync + 'static,
) -> Receiver<u64> {
    boxed_stage(input, workers, capacity, Arc::new(move |item| Box::pin(work(item))))
}

type Work = Arc<dyn Fn(u64) -> BoxFuture<'static, u64> + Send + Sync>;

fn boxed_stage(input: Receiver<u64>, workers: usize, capacity: usize, work: Work) -> Receiver<u64> {
    note(format!("call `stage`, with {workers} workers and a capacity of {capacity}"));
    backpressure::stage(input, workers, capacity, move |item| work(item))
}

/// Never called, so it costs only a type check.
pub fn _the_answer_takes_other_types_too() -> Receiver<()> {
    backpressure::stage(backpressure::feed(stream::iter(0..), 1), 1, 1, pause)
}

pub async fn drain(mut output: Receiver<u64>) -> Vec<u64> {
    if_stuck(
        "The output never closed, though the input has ended. Is a sender still \
         alive, or is a task still waiting?",
    );
    let mut items = Vec::new();
    while let Some(item) = spy("recv", output.recv()).0.await {
        note(format!("the consumer gets {item}"));
        items.push(item);
    }
    note("the output closes");
    items
}

/// A catalog whose saves wait at `database`. Saving "poison" then panics.
pub fn catalog(capacity: usize, database: &Gate) -> (Catalog, JoinHandle<usize>, Log) {
    let (database, log) = (database.clone(), Log::new());
    let saved = log.clone();
    note(format!("call `Catalog::spawn`, with a capacity of {capacity}"));
    let (catalog, actor) = Catalog::spawn(capacity, move |name| {
        note(format!("`save` is called for {name:?}"));
        let (wait, saved) = (spy("save", database.wait()).0, saved.clone());
        async move {
            wait.await;
            if name == "poison" {
                note("the save panics, which ends the actor");
                std::panic::resume_unwind(Box::new("the database driver panicked"));
            }
            saved.push(name);
        }
    });
    (catalog, actor, log)
}
