//! The hidden checks: one for each rule of the lesson.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use countdown::{countdown, countdown_fn, position, yield_now};
use probe::{Task, check, fail, note, require, require_eq};

use crate::visible::support::{require_pending, step};

thread_local! {
    static COMPARED: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// Notes each comparison with the wanted item, which is `Item(0)`.
#[derive(Clone, Copy, Debug)]
struct Item(u32);

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        note(format!("compare {} with {}", self.0, other.0));
        COMPARED.with_borrow_mut(|compared| compared.push(self.0.max(other.0)));
        self.0 == other.0
    }
}

#[check(stage = 2, points = 2)]
fn every_count_is_exact() {
    for times in [0, 1, 2, 300] {
        require_pending(times, Task::new("countdown", countdown(times)));
        require_pending(times, Task::new("countdown_fn", countdown_fn(times)));
    }
    let early = "A countdown of `u32::MAX` was ready at once. Does the count overflow?";
    require!(step(&mut Task::new("countdown", countdown(u32::MAX))).is_none(), early);
    require!(step(&mut Task::new("countdown_fn", countdown_fn(u32::MAX))).is_none(), early);
}

#[check(stage = 2, points = 2)]
fn each_future_keeps_its_own_progress() {
    let mut tasks = [
        (2, Task::new("countdown 2", countdown(2))),
        (4, Task::new("countdown 4", countdown(4))),
        (3, Task::new("countdown_fn 3", countdown_fn(3))),
        (2, Task::new("countdown_fn 2", countdown_fn(2))),
        (1, Task::new("yield_now a", yield_now())),
        (1, Task::new("yield_now b", yield_now())),
    ];
    for round in 0..=4 {
        for (times, task) in tasks.iter_mut().filter(|(times, _)| round <= *times) {
            require!(
                step(task).is_some() == (round == *times),
                "With several futures polled in turn, one took the wrong number of polls. Do they \
                 share a `static`? Each must keep its own count, inside itself."
            );
        }
    }
}

#[check(stage = 3, points = 3)]
fn position_compares_one_item_on_each_poll() {
    let items = [5, 6, 7, 0, 8, 0].map(Item);
    note("look for 0 in [5, 6, 7, 0, 8, 0]");
    let mut task = Task::new("position", position(&items, &Item(0)));
    require!(COMPARED.take().is_empty(), "`position` searched at the call. Search in `poll`.");
    for item in [5, 6, 7, 0] {
        let found: Option<Option<usize>> = step(&mut task);
        require_eq!(
            COMPARED.take(),
            vec![item],
            "Each poll must compare exactly one item: the one after the last that was compared. \
             Is there a loop in `poll`? Does `next` go up by one on each?"
        );
        require_eq!(
            found,
            (item == 0).then_some(Some(3)),
            "The poll that finds the match, and no other, must be ready with its index. Does that \
             poll return at once, before `next` moves on?"
        );
    }
}

#[check(stage = 3, points = 2)]
fn position_handles_both_ends() {
    let cases: [(&[u32], _); 5] =
        [(&[], None), (&[1], None), (&[1, 2, 3], None), (&[9], Some(0)), (&[1, 2, 9], Some(2))];
    for (items, expected) in cases {
        note(format!("look for 9 in {items:?}"));
        let mut task = Task::new("position", position(items, &9));
        let search = AssertUnwindSafe(|| (0..=items.len()).find_map(|_| step(&mut task)));
        let Ok(found): Result<Option<Option<usize>>, _> = catch_unwind(search) else {
            fail!(
                "The search panicked. Does it index past the end? The slice may be empty.",
                "looking for 9 in {items:?}"
            )
        };
        require!(
            found == Some(expected),
            "The search went wrong at an end of the slice. It must try the first and the last \
             item, and give `None` once no item is left. Is the test for the end off by one?",
            "looking for 9 in {items:?} gave {found:?}, and should give Some({expected:?})"
        );
    }
}
