//! Takes the lock on the blocking pool, and waits with `join_all`. Each job is slow to start,
//! as on a busy machine, so the pool grows as far as it may.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use futures::future::join_all;
use tokio::task::{JoinError, spawn_blocking};

pub async fn count<F, Fut>(
    counter: Arc<Mutex<u64>>,
    tasks: usize,
    rounds: u64,
    work: F,
) -> Result<(), JoinError>
where
    F: Fn(usize) -> Fut + Clone + Send + 'static,
    Fut: Future<Output = u64> + Send + 'static,
{
    let handles = (0..tasks).map(|index| {
        let (counter, work) = (counter.clone(), work.clone());
        tokio::spawn(async move {
            for _ in 0..rounds {
                let (amount, counter) = (work(index).await, counter.clone());
                let add = move || {
                    thread::sleep(Duration::from_millis(50));
                    *counter.lock().unwrap() += amount;
                };
                spawn_blocking(add).await.unwrap();
            }
        })
    });
    join_all(handles).await.into_iter().collect()
}
