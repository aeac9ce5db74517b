//! Plays the executor: polls your futures by hand, and prints what each poll did.
//!
//! Try a search for a word that is not there.

use std::fmt::Debug;
use std::task::Poll;

use countdown::{countdown, position, yield_now};
use probe::Task;

fn main() {
    watch("countdown(3)", countdown(3));
    watch("yield_now()", yield_now());
    watch("position", position(&["ant", "bee", "cat", "dog"], &"cat"));
}

fn watch<T: Debug>(name: &str, future: impl Future<Output = T>) {
    println!("{name}");
    let mut task = Task::new(name, future);
    for number in 1..=100 {
        match task.poll() {
            Poll::Ready(output) => return println!("  poll {number}: Ready({output:?})"),
            Poll::Pending if task.was_woken() => println!("  poll {number}: Pending, and woken"),
            Poll::Pending => return println!("  poll {number}: Pending, and never woken"),
        }
    }
}
