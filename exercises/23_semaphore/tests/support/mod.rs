//! Short ways to hold a permit and to wait for one.

use std::task::Poll;

use probe::{Task, fail, note, require};
use semaphore::{Permit, Semaphore};

pub type Waiter<'a> = Task<'a, Permit<'a>>;

/// Takes a permit that must be free.
#[track_caller]
pub fn take(semaphore: &Semaphore) -> Permit<'_> {
    note("take a permit with `try_acquire`");
    let Some(permit) = semaphore.try_acquire() else {
        fail!(
            "`try_acquire` found no permit, though one should be free and nobody waits. Is every \
             permit given back when its `Permit` is dropped?"
        )
    };
    permit
}

/// Queues a waiter that must not get a permit yet.
#[track_caller]
pub fn queue<'a>(name: &str, semaphore: &'a Semaphore) -> Waiter<'a> {
    let mut waiter = Task::new(name, semaphore.acquire());
    require!(
        waiter.run_until_stalled().is_pending(),
        "`acquire` gave out a permit while every permit was in use. Does it look at the count, \
         and take one from it?"
    );
    waiter
}

/// Collects the permit of a waiter whose turn has come.
#[track_caller]
pub fn collect<'a>(waiter: &mut Waiter<'a>, diagnosis: &'static str) -> Permit<'a> {
    require!(waiter.was_woken(), diagnosis);
    let Poll::Ready(permit) = waiter.run_until_stalled() else { fail!(diagnosis) };
    permit
}
