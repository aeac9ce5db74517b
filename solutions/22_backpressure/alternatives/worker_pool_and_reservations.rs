//! Fixed workers share the input, and room is reserved first.

use std::sync::Arc;

use futures::{Stream, StreamExt};
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinHandle;

/// Sends the items of `source` down a channel that holds `capacity` of them.
#[must_use = "dropping the receiver stops the feed"]
pub fn feed<S>(source: S, capacity: usize) -> mpsc::Receiver<S::Item>
where
    S: Stream<Item: Send> + Unpin + Send + 'static,
{
    let (tx, rx) = mpsc::channel(capacity);
    let mut items = Box::pin(source);
    tokio::spawn(async move {
        while let Ok(slot) = tx.reserve().await {
            match items.next().await {
                Some(item) => slot.send(item),
                None => return,
            }
        }
    });
    rx
}

/// Runs `work` on each item of `input`, `workers` at a time, and sends the
/// results down a channel that holds `capacity` of them.
#[must_use = "dropping the receiver stops the stage"]
pub fn stage<T, F, Fut>(
    input: mpsc::Receiver<T>,
    workers: usize,
    capacity: usize,
    work: F,
) -> mpsc::Receiver<Fut::Output>
where
    T: Send + 'static,
    F: Fn(T) -> Fut + Clone + Send + Sync + 'static,
    Fut: Future<Output: Send> + Send + 'static,
{
    let (tx, rx) = mpsc::channel(capacity);
    let input = Arc::new(Mutex::new(input));
    for _ in 0..workers {
        let (input, tx, work) = (input.clone(), tx.clone(), work.clone());
        tokio::spawn(async move {
            loop {
                let item = input.lock().await.recv().await?;
                if tx.send(work(item).await).await.is_err() {
                    return Some(());
                }
            }
        });
    }
    rx
}

/// Why the catalog did not take a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refused {
    /// The mailbox is full.
    Busy,
    /// The actor is no longer running.
    Stopped,
}

/// A handle to the actor that records thumbnails. Clones reach the same actor.
#[derive(Clone)]
pub struct Catalog {
    tx: mpsc::Sender<Result<String, mpsc::Sender<usize>>>,
}

impl Catalog {
    /// Starts an actor that calls `save` for each name, and whose mailbox holds
    /// `capacity` requests. Its task returns the number of names saved.
    pub fn spawn<F, Fut>(capacity: usize, mut save: F) -> (Self, JoinHandle<usize>)
    where
        F: FnMut(String) -> Fut + Send + 'static,
        Fut: Future<Output = ()> + Send,
    {
        let (tx, mut rx) = mpsc::channel::<Result<String, mpsc::Sender<usize>>>(capacity);
        let task = tokio::spawn(async move {
            let mut names = 0;
            loop {
                match rx.recv().await {
                    Some(Ok(name)) => {
                        save(name).await;
                        names += 1
                    }
                    Some(Err(asker)) => drop(asker.try_send(names)),
                    None => break names,
                }
            }
        });
        (Catalog { tx }, task)
    }

    /// Puts `name` in the mailbox, once there is room.
    pub async fn add(&self, name: String) -> Result<(), Refused> {
        self.tx.reserve().await.map(|slot| slot.send(Ok(name))).or(Err(Refused::Stopped))
    }

    /// Puts `name` in the mailbox, if there is room now.
    pub fn try_add(&self, name: String) -> Result<(), Refused> {
        let refusal = |_| if self.tx.is_closed() { Refused::Stopped } else { Refused::Busy };
        self.tx.try_send(Ok(name)).map_err(refusal)
    }

    /// How many names have been saved when the actor gets to this request.
    pub async fn count(&self) -> Result<usize, Refused> {
        let (asker, mut reply) = mpsc::channel(1);
        let _ = self.tx.send(Err(asker)).await;
        reply.recv().await.ok_or(Refused::Stopped)
    }
}
