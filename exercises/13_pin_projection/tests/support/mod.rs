//! What the visible and hidden checks share.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use probe::{Anchor, Anchored, Gate, Spied, Spy, anchored, note, spy};

pub type Inner = Anchored<Spied<Pin<Box<dyn Future<Output = u8>>>>>;

/// A future that is not `Unpin`, and gives 7 once the gate is open.
pub fn inner(gate: &Gate) -> (Inner, Anchor, Spy) {
    let wait = gate.wait();
    let seven: Pin<Box<dyn Future<Output = u8>>> = Box::pin(async {
        wait.await;
        7
    });
    let (future, seen) = spy("inner", seven);
    let (future, anchor) = anchored(future);
    (future, anchor, seen)
}

pub fn poll<T>(future: Pin<&mut dyn Future<Output = T>>) -> Poll<T> {
    note("call `poll`");
    let poll = future.poll(&mut Context::from_waker(Waker::noop()));
    note(if poll.is_ready() { "it gives `Ready`" } else { "it gives `Pending`" });
    poll
}
