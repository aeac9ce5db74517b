//! Follows one sleep's timer through your wheel, tick by tick.
//!
//! Try a deadline of `0x200`, or of `0x12A7`.

use probe::Task;
use timer_wheel::{Clock, TICK};

const START: u32 = 0x1FE;
const DEADLINE: u32 = 0x2A7;

fn main() {
    let clock = Clock::default();
    clock.advance(START.into());
    let mut sleep = Task::new("sleep", clock.sleep(TICK * (DEADLINE - START)));
    let _ = sleep.poll();

    let mut last_seen = None;
    while !sleep.was_woken() && clock.now() <= DEADLINE.into() {
        let place = find_the_timer(&clock);
        if let Some((level, slot)) = place
            && place != last_seen
        {
            let news = format!("{:#X}: in level {level}, slot {slot:X}", clock.now());
            println!("{news}");
            probe::note(news);
        }
        last_seen = place;
        probe::acting_as("clock", || clock.advance(1));
    }
    println!(
        "{:#X}: woken is {}, and a poll gives {:?}",
        clock.now(),
        sleep.was_woken(),
        sleep.poll()
    );
}

fn find_the_timer(clock: &Clock) -> Option<(usize, usize)> {
    for (level, slots) in clock.wheel.borrow().slots.iter().enumerate() {
        if let Some(slot) = slots.iter().position(|timers| !timers.is_empty()) {
            return Some((level, slot));
        }
    }
    None
}
