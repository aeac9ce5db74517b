//! Wraps a future that says where it is, and finishes or cancels it.
//!
//! Try `Counted::new(Cancellable::new(…))`.

use std::pin::pin;
use std::task::{Context, Waker};

use pin_projection::{Cancellable, Counted};
use probe::{block_on, yield_times};

fn main() {
    println!("Counted");
    println!("  gives {:?}", block_on(Counted::new(job())));

    println!("Cancellable");
    let mut wrapper = pin!(Cancellable::new(job()));
    let first = wrapper.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    println!("  its first poll gives {first:?}, and it is cancelled");
    wrapper.as_mut().cancel();
    println!("  its next poll gives {:?}", block_on(wrapper));
}

async fn job() -> &'static str {
    // This lives across an await, and so lies inside the future.
    let marker = Marker("job");
    for _ in 0..2 {
        println!("    {} runs at       {:p}", marker.0, &marker);
        yield_times(1).await;
    }
    "done"
}

struct Marker(&'static str);

impl Drop for Marker {
    fn drop(&mut self) {
        println!("    {} is dropped at {self:p}", self.0);
    }
}
