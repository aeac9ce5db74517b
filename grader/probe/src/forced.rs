//! Ways to force one particular race, which teachers' own exercises are written with.
//! Each misses most races that a [`race`](crate::race) check finds.

use std::future::poll_fn;
use std::sync::{Arc, mpsc};
use std::task::{Poll, Wake, Waker};
use std::thread;

use crate::Gate;
use crate::threads::until_asleep;
use crate::wakes::Boxed;

/// Pending `times` times. Another thread sends each wake as soon as it can.
#[deprecated = "a race check tries every moment for the wake"]
pub fn racing(mut times: usize) -> Boxed {
    let (sender, wakers) = mpsc::channel();
    thread::spawn(move || wakers.into_iter().for_each(Waker::wake));
    Box::pin(poll_fn(move |context| {
        if times == 0 {
            return Poll::Ready(());
        }
        times -= 1;
        sender.send(context.waker().clone()).expect("a wake does not panic");
        Poll::Pending
    }))
}

/// A waker that opens `woken`, and then holds its caller still until the other
/// threads have run as far as they can.
#[deprecated = "a race check holds the waking thread up at every step"]
pub fn answered_at_once(woken: &Gate) -> Waker {
    struct Prompt(Gate);

    impl Wake for Prompt {
        fn wake(self: Arc<Self>) {
            self.0.open();
            let _ = until_asleep();
        }
    }

    Waker::from(Arc::new(Prompt(woken.clone())))
}
