//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use laziness::{close, make_coffee, order};
use probe::{Task, check, note, require, require_eq};
use support::Diary;

/// A `Task` holds a future, and `finish` polls it until it is done.
#[check(stage = 1, points = 4)]
fn coffee_is_ground_and_then_brewed() {
    let cafe = Diary::default();
    let () = Task::new("make_coffee", make_coffee(&cafe)).finish();
    cafe.require(&["grind starts", "grind ends", "brew starts", "brew ends"]);
}

/// Whoever orders first has the first ticket, whichever future is polled first.
#[check(stage = 2, points = 3)]
fn tickets_follow_the_order_of_the_calls() {
    let cafe = Diary::default();
    note("call `order` twice, and poll neither yet");
    let mut first = Task::new("first", order(&cafe));
    let mut second = Task::new("second", order(&cafe));
    require!(
        cafe.tickets.get() > 0,
        "`order` took no ticket at the call. Is it still an `async fn`, or is the ticket taken \
         inside the `async` block? Nothing there runs before the first poll."
    );
    let [late, early]: [u32; 2] = [second.finish(), first.finish()];
    require_eq!(
        cafe.tickets.get(),
        2,
        "Two orders should take two tickets, one each. Is `take_ticket` called twice, at the call \
         and again in the block?"
    );
    require_eq!(
        [early, late],
        [1, 2],
        "Each `order` must give the ticket that it took at the call. Does its block end with that \
         variable?"
    );
}

/// Making the future is not closing the café. Polling it is.
#[check(stage = 3, points = 3)]
fn closing_waits_for_a_poll() {
    let cafe = Diary::default();
    note("call `close`, and do not poll it yet");
    let mut closing = Task::new("close", close(&cafe));
    cafe.log
        .require(&[], "`close` did work at the call, before any poll. Move it into async code.");
    let () = closing.finish();
    cafe.require(&["wash starts", "wash ends", "lock the door"]);
}
