//! Waits with each of your two futures, and counts the polls that it takes.
//!
//! Try a wait ten times as long. Which count changes?

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Waker};
use std::time::Duration;

use sleep::{busy_sleep, sleep};

const WAIT: Duration = Duration::from_millis(50);

fn main() {
    // It asks for another poll each time, so this loop is what any executor would do.
    let mut busy = pin!(busy_sleep(WAIT));
    let mut polls = 1;
    while busy.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        polls += 1;
    }
    println!("busy_sleep({WAIT:?}) took {polls} polls");

    let mut quiet = pin!(sleep(WAIT));
    let mut polls = 0;
    probe::block_on(poll_fn(|context| {
        polls += 1;
        quiet.as_mut().poll(context)
    }));
    println!("     sleep({WAIT:?}) took {polls} polls");
}
