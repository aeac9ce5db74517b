//! A key-value server that speaks the Redis protocol. The lesson is in `README.md`.
//!
//! This is a whole program, so feel free to give its parts modules of their own.

use wire::Listener;

/// Serves every client of `listener` until `stop` is ready, and then lets them
/// take the replies that they are owed.
pub async fn serve(listener: impl Listener, stop: impl Future<Output = ()> + Send + 'static) {
    drop((listener, stop));
    todo!("accept clients, and answer their requests")
}
