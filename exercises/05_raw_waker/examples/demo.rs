//! Clones, wakes and drops your waker, and prints the target's reference count.
//!
//! Try `std::mem::forget(second)` in place of the `drop`.

use std::sync::Arc;

use raw_waker::{Notify, waker};

struct Bell;

impl Notify for Bell {
    fn notify(&self) {
        println!("    ding");
    }
}

impl Drop for Bell {
    fn drop(&mut self) {
        println!("    the bell is freed");
    }
}

fn main() {
    let bell = Arc::new(Bell);
    // A `Weak` can see the count without adding to it.
    let observer = Arc::downgrade(&bell);
    let show = |step: &str| println!("{step:<22} count {}", observer.strong_count());

    let first = waker(bell);
    show("first = waker(bell)");
    let second = first.clone();
    show("second = first.clone()");
    first.wake_by_ref();
    show("first.wake_by_ref()");
    first.wake();
    show("first.wake()");
    drop(second);
    show("drop(second)");
}
