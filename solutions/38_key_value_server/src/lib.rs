//! A key-value server that speaks the Redis protocol.
//!
//! Each client has a task, a `connection`, which takes each `request` from its bytes.
//! The tasks share the `store` and the `channels`, and neither of those ever waits.

mod channels;
mod connection;
mod request;
mod store;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use wire::{GRACE, Listener};

use crate::connection::Connection;

/// A listener that has failed, as for lack of descriptors, would fail again at once.
const PAUSE_AFTER_AN_ERROR: Duration = Duration::from_millis(50);

/// Serves every client of `listener` until `stop` is ready, and then lets them
/// take the replies that they are owed.
pub async fn serve(mut listener: impl Listener, stop: impl Future<Output = ()> + Send + 'static) {
    let (store, channels) = (Arc::default(), Arc::default());
    let (mut stop, stopping) = (pin!(stop), CancellationToken::new());
    let mut clients = JoinSet::new();
    loop {
        tokio::select! {
            biased;
            () = &mut stop => break,
            // A task that has ended keeps its place in the set until it is joined.
            Some(_) = clients.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok(stream) => {
                    let connection = Connection::new(Arc::clone(&store), Arc::clone(&channels));
                    // With a token of its own, its polls meet no other task's at a lock.
                    clients.spawn(connection.serve(stream, stopping.child_token()));
                }
                Err(_) => sleep(PAUSE_AFTER_AN_ERROR).await,
            },
        }
    }

    drop(listener);
    stopping.cancel();
    let _ = timeout(GRACE, async { while clients.join_next().await.is_some() {} }).await;
    clients.shutdown().await;
}
