use std::future::poll_fn;
use std::task::Poll;

/// Lets other tasks run once, and then finishes.
pub async fn give_way() {
    let mut has_given_way = false;
    poll_fn(|context| {
        if has_given_way {
            return Poll::Ready(());
        }
        has_given_way = true;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
