//! The hidden checks: one for each rule of the lesson.

use laziness::{close, make_coffee, order};
use probe::{Gate, Task, check, if_stuck, note, require, require_eq};

use crate::visible::support::Diary;

const ORDER: [&str; 6] =
    ["take a ticket", "grind starts", "grind ends", "brew starts", "brew ends", "serve 7"];

fn start(job: usize, cafe: &Diary) -> Task<'_, ()> {
    note(format!("call `{}`", ["make_coffee", "order", "close"][job]));
    match job {
        0 => Task::new("make_coffee", make_coffee(cafe)),
        1 => {
            let order = order(cafe).into_future();
            Task::new("order", async {
                let _: u32 = order.await;
            })
        }
        _ => Task::new("close", close(cafe)),
    }
}

#[check(stage = 2, points = 3)]
fn an_order_runs_each_step_once() {
    let cafe = Diary { tickets: 6.into(), ..Diary::default() };
    note("call `order`, and do not poll it yet");
    let mut task = Task::new("order", order(&cafe));
    cafe.log.require(
        &ORDER[..1],
        "`order` did more than take its ticket at the call, before any poll. Move the rest into \
         the `async` block.",
    );
    let ticket: u32 = task.finish();
    cafe.require(&ORDER);
    require_eq!(
        ticket,
        7,
        "`order` must give the ticket that it took. Does its block end with that variable?"
    );
}

#[check(stage = 3, points = 2)]
fn only_the_ticket_is_taken_at_the_call() {
    for job in 0..3 {
        let cafe = Diary::default();
        let _task = start(job, &cafe);
        require!(
            cafe.log.entries().iter().all(|entry| job == 1 && entry == "take a ticket"),
            "Work ran at the call, before any poll. Only `order` may act then, and only to take \
             its ticket. Move the rest into async code.",
            "happened: {:?}",
            cafe.log.entries()
        );
        require!(
            job != 1 || cafe.log.contains("take a ticket"),
            "`order` took no ticket at the call. Take it before the `async` block."
        );
    }
}

#[check(stage = 3, points = 2)]
fn a_slow_step_holds_back_the_next() {
    if_stuck(
        "A step took a while, and the future never finished. Does it wait for the step by blocking \
         or looping? Use `.await`.",
    );
    let so_far: [&[&str]; 3] =
        [&["grind starts"], &["take a ticket", "grind starts"], &["wash starts"]];
    for (job, expected) in so_far.into_iter().enumerate() {
        let gate = Gate::new("the way for the slow step to end");
        let cafe = Diary { hold: Some(gate.clone()), ..Diary::default() };
        let mut task = start(job, &cafe);
        let poll = task.run_until_stalled();
        cafe.require(expected);
        require!(poll.is_pending(), "The future finished before its step did. Await the step.");
        gate.open();
        task.wait_for_wake();
        task.finish();
    }
}

#[check(stage = 3, points = 2, guard)]
fn a_drop_runs_nothing() {
    for job in 0..3 {
        for polls in 0..3 {
            let cafe = Diary::default();
            let mut task = start(job, &cafe);
            let _finished = (0..polls).any(|_| task.poll().is_ready());
            let before = cafe.log.entries();
            drop(task);
            require_eq!(
                cafe.log.entries(),
                before,
                "A step ran because the future was dropped. A dropped future just stops. Is there \
                 a `Drop` that takes a step?"
            );
        }
    }
}
