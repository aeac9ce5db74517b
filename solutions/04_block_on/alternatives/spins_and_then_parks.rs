//! Spins for a moment before it sleeps, and unparks only a thread that has said it will.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::*};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

const AWAKE: u8 = 0;
const ASLEEP: u8 = 1;
const WOKEN: u8 = 2;

struct Signal(AtomicU8, Thread);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        if self.0.swap(WOKEN, Release) == ASLEEP {
            self.1.unpark();
        }
    }
}

pub fn block_on<F: Future>(future: F) -> F::Output {
    let signal = Arc::new(Signal(AtomicU8::new(AWAKE), thread::current()));
    let mut future = Box::pin(future);
    loop {
        let waker = Waker::from(Arc::clone(&signal));
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        for _ in (0..200).take_while(|_| signal.0.load(Relaxed) == AWAKE) {
            std::hint::spin_loop();
        }
        let _ = signal.0.compare_exchange(AWAKE, ASLEEP, Relaxed, Relaxed);
        while signal.0.compare_exchange(WOKEN, AWAKE, Acquire, Relaxed).is_err() {
            thread::park();
        }
    }
}
