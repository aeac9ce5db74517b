//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::mem::ManuallyDrop;
use std::sync::Arc;

use probe::{check, note, require};
use support::watched;

#[check(stage = 1, points = 2)]
fn a_drop_releases_one_reference() {
    let target = watched();
    let waker = target.waker();
    note("drop the waker");
    drop(waker);
    target.require_references(
        0,
        "The `drop` entry released more than the one reference that its waker owned. Does it call \
         `from_raw` twice, or also call another entry that releases one?",
        "The `drop` entry is the end of a waker's life, and must release its reference. Does \
         `release` drop an `Arc` from `from_raw`?",
    );
    require!(
        target.notified() == 0,
        "Making or dropping a waker must not notify the target. Which entry calls `notify`, apart \
         from the two wakes?"
    );
    target.finish();
}

#[check(stage = 2, points = 3)]
fn a_clone_adds_one_reference() {
    let target = watched();
    let first = ManuallyDrop::new(target.waker());
    note("clone the waker");
    let second = first.clone();
    require!(
        second.data() == Arc::as_ptr(target.target()).cast(),
        "A clone must have the same data pointer as the waker that it came from. Does `clone` \
         pass `data` on as it is?"
    );
    target.require_references(
        2,
        "Each `Waker` owns one reference, and `clone` made a second waker without a second \
         reference. Is an `Arc` dropped on the way out?",
        "`clone` added more than one reference, so the target will never be freed. Does it both \
         add to the count and clone an `Arc`?",
    );
    require!(
        target.notified() == 0,
        "Cloning a waker must not notify the target. Which entry calls `notify`, apart from the \
         two wakes?"
    );
    drop([first, second].map(ManuallyDrop::into_inner));
    target.finish();
}

#[check(stage = 3, points = 3)]
fn wake_uses_the_waker_up() {
    let target = watched();
    let waker = target.waker();
    note("call `wake`");
    waker.wake();
    require!(
        target.notified() == 1,
        "`wake` must notify the target once. Does it call `notify`, and no other entry that does?"
    );
    target.require_references(
        0,
        "The `wake` entry released more than the one reference that its waker owned. Does it call \
         `from_raw` twice, or also call another entry that releases one?",
        "The `wake` entry is the end of a waker's life, and must release its reference. No call \
         to `drop` follows it. Does `wake` release it after `notify`?",
    );
    require!(
        target.was_held_in_notify(),
        "`wake` released its reference before it called `notify`. Had that been the last one, \
         the target would have been freed first."
    );
    target.finish();
}
