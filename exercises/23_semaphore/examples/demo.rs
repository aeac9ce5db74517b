//! A waiter is given the only permit, and is dropped before it can collect it.
//!
//! Try dropping Bo as well. Who has the permit then?

#![allow(clippy::drop_non_drop, reason = "the starter's types have nothing to drop yet")]

use probe::{Task, note};
use semaphore::Semaphore;

fn main() {
    let database = Semaphore::new(1);
    let held = database.try_acquire();
    let mut ada = Task::new("Ada", database.acquire());
    let mut bo = Task::new("Bo", database.acquire());
    println!("Ada waits: {}", ada.poll().is_pending());
    println!("Bo waits:  {}", bo.poll().is_pending());

    note("the permit is released");
    drop(held);
    println!("The permit is released.");
    println!("    Ada is woken: {}, Bo is woken: {}", ada.was_woken(), bo.was_woken());
    println!("    a newcomer gets it: {}", database.try_acquire().is_some());

    note("Ada times out");
    drop(ada);
    println!("Ada times out before her next poll.");
    println!("    Bo is woken: {}", bo.was_woken());
    println!("    Bo gets the permit: {}", bo.poll().is_ready());
}
