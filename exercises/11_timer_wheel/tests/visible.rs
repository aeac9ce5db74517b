//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use probe::{Task, check, note, require, require_eq};
use support::{contents, timer, wheel_at};
use timer_wheel::{Clock, TICK, Timer, place};

/// What counts is which digits differ, and not how far off the deadline is.
#[check(stage = 1, points = 2)]
fn place_goes_by_the_highest_digit_that_differs() {
    for (now, deadline, expected) in [
        (0x000, 0x007, (0, 0x7)),
        (0x2A0, 0x2AF, (0, 0xF)),
        (0x200, 0x2A7, (1, 0xA)),
        (0x00F, 0x010, (1, 0x1)),
        (0x1FE, 0x2A7, (2, 0x2)),
        (0x000, 0xFFF, (2, 0xF)),
        (0x200, 0x12A7, (2, 0x2)),
        (0x200, 0x1_0000_0207, (2, 0x2)),
    ] {
        note(format!("call `place({now:#x}, {deadline:#x})`"));
        let found: (usize, usize) = place(now, deadline);
        require!(
            found.0 != expected.0 || found.1 == expected.1,
            "`place` gave the right level and the wrong slot. The slot is the deadline's digit \
             for that level. Do you shift the deadline by four bits for each level, and keep just \
             one digit?",
            "place({now:#x}, {deadline:#x}) gave {found:?}, and should give {expected:?}"
        );
        require!(
            found == expected,
            "The level is the highest digit in which the deadline differs from `now`, or 2 if \
             that is higher. Do you take the exclusive or of the two, and not their difference? \
             Is a digit four bits? Is the level capped?",
            "place({now:#x}, {deadline:#x}) gave {found:?}, and should give {expected:?}"
        );
    }
}

/// The timer from the lesson's table.
#[check(stage = 2, points = 2)]
fn a_timer_cascades_and_fires() {
    let mut wheel = wheel_at(0x1FE);
    note("insert timer 1, due at 0x2a7");
    wheel.insert(timer(1, 0x2A7));
    require_eq!(
        contents(&wheel),
        vec![(1, 2, 0x2)],
        "`insert` should put the timer in the slot that `place` gives. Does it index by level \
         first, and pass `now` before the deadline? These are (id, level, slot)."
    );
    for now in 0x1FF..0x2A7 {
        note(format!("tick to {now:#x}"));
        require!(
            wheel.tick().is_empty(),
            "The timer for 0x2A7 fired early. When its slot comes up, do you compare its own \
             deadline with `now`?",
            "at {now:#x}"
        );
        require_eq!(
            wheel.now,
            now,
            "`tick` should add one to `now`. Does it do so once, and in `self`?"
        );
        let expected = match now {
            ..0x200 => (1, 2, 0x2),
            0x200..0x2A0 => (1, 1, 0xA),
            _ => (1, 0, 0x7),
        };
        require_eq!(
            contents(&wheel),
            vec![expected],
            "When a coarse slot comes up, place each of its timers again by its own deadline. \
             Does `tick` look at all three levels? Does `tick` add one to `now` before it looks \
             for such slots? These are (id, level, slot)."
        );
    }
    note("tick to 0x2a7");
    let due: Vec<Timer> = wheel.tick();
    require!(
        due.len() == 1 && due[0].id == 1,
        "The tick that reaches 0x2A7 should return the timer. Does `tick` empty the slot of level \
         0 that comes up?"
    );
}

/// Most timeouts end this way.
#[check(stage = 3, points = 1)]
fn remove_takes_out_one_timer() {
    let mut wheel = wheel_at(0x1FE);
    note("insert timer 1, due at 0x2a7");
    wheel.insert(timer(1, 0x2A7));
    note("insert timer 2, due at 0x2a7");
    wheel.insert(timer(2, 0x2A7));
    note("remove timer 2");
    let removed: Option<Timer> = wheel.remove(2, 0x2A7);
    require_eq!(
        removed.map(|timer| timer.id),
        Some(2),
        "`remove` should return the timer with that id. Several timers may share a deadline. Do \
         you search the slot that `place` gives, by id?"
    );
    require_eq!(
        contents(&wheel),
        vec![(1, 2, 0x2)],
        "`remove` should take out that one timer, and leave the other. Does it empty the slot, or \
         only copy the timer? These are (id, level, slot)."
    );
}

/// No thread, and no real time: the clock calls the waker.
#[check(stage = 4, points = 2)]
fn the_clock_wakes_a_sleep() {
    let clock = Clock::default();
    note("make a sleep of 20 ticks");
    let mut task = Task::new("sleep", clock.sleep(TICK * 20));
    require!(
        task.poll().is_pending(),
        "The sleep was ready before its deadline. Is the deadline `now` plus the ticks, and is \
         the comparison the right way round?"
    );
    note("advance to 19");
    clock.advance(19);
    require!(
        !task.was_woken(),
        "The sleep was woken before its deadline. Does `poll` call the waker itself? Is the timer \
         given the deadline of the sleep?"
    );
    note("advance to 20");
    clock.advance(1);
    require!(
        task.was_woken(),
        "A sleep of 20 ticks was not woken at tick 20. Is its timer in the wheel, with this poll's \
         waker? Is its deadline exact? Add a tick only for a part of one."
    );
    require!(
        task.poll().is_ready(),
        "The sleep should be ready on the very tick of its deadline. Is it ready when `now` \
         equals the deadline?"
    );
}
