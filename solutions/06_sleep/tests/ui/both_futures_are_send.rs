//@ stage: 2
//@ guard
//@ diagnosis: Both futures must be `Send`, so that an executor can move them between threads.
//@ diagnosis: Look for an `Rc`, or another field that is tied to one thread.

fn spawnable<F: Future<Output = ()> + Send>() {}

fn main() {
    spawnable::<sleep::BusySleep>();
    spawnable::<sleep::Sleep>();
}

#[cfg(feature = "reference")]
extern crate sleep_solution as sleep;
