//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::future::pending;
use std::sync::Arc;

use cancellation::{AbortOnDrop, book, with_heartbeat};
use futures::FutureExt;
use futures::future::BoxFuture;
use probe::{check, note, require, require_eq, spy};
use probe_tokio::ms;
use support::{Customer, endless, office, settle};
use tokio::time::timeout;

/// The starter passes this. A guard must not release a seat that was sold, or release one twice.
#[check(stage = 1, points = 2, guard)]
async fn a_finished_booking_sells_or_releases() {
    for (customer, expected, last) in
        [(Customer::Accepts, Some(12), "sell 12"), (Customer::Refuses, None, "release 12")]
    {
        let (office, log) = office(customer);
        note("call `book`");
        let mut booking = spy("book", book(Arc::clone(&office))).0;
        require!(
            !log.contains("release 12"),
            "The seat was released as soon as `book` returned. Did the block capture the whole \
             guard, or only a field of it?"
        );
        log.require(
            &["hold 12"],
            "`book` should hold the seat at the call, and do the rest when it is polled. Is \
             `hold` called once before the block, and `quote` only inside it?",
        );
        let seat: Option<u32> = (&mut booking).await;
        let once = "The seat should stay held until the customer has decided, and then be either \
                    sold or released, exactly once. Does the guard know when the seat is sold? Is \
                    there still a call to `release` beside it?";
        log.require(&["hold 12", "quote 12", "offer 50", last], once);
        drop(booking);
        require!(
            Arc::strong_count(&office) == 1,
            "The booking leaked its `Arc` of the office. Does it use `mem::forget`? That disarms \
             a guard, but it also forgets the guard's fields."
        );
        log.require(&["hold 12", "quote 12", "offer 50", last], once);
        require_eq!(
            seat,
            expected,
            "`book` should return the seat if it was sold, and otherwise `None`. What does each \
             branch end with?"
        );
    }
}

/// The customer is too slow, so `timeout` drops the booking.
#[check(stage = 1, points = 2)]
async fn a_timeout_releases_the_seat() {
    let (office, log) = office(Customer::Accepts);
    note("call `book`, and give it 15 ms");
    let _ = timeout(ms(15), spy("book", book(office)).0).await;
    log.require(
        &["hold 12", "quote 12", "offer 50", "release 12"],
        "The booking was dropped as it waited for the customer, and should have released the \
         seat once, there and then. A cancelled future never runs the lines after its `.await`. \
         Does a guard's `Drop` release it?",
    );
}

/// The task runs by itself until its owner goes.
#[check(stage = 2, points = 2)]
async fn dropping_the_wrapper_aborts_the_task() {
    let (job, seen) = endless();
    note("call `AbortOnDrop::spawn`");
    let task = AbortOnDrop::spawn(job);
    settle().await;
    require!(
        seen.polls() > 0 && !seen.dropped(),
        "The task should run without being awaited. Does `spawn` call `tokio::spawn` at once?"
    );
    note("drop the wrapper");
    drop(task);
    settle().await;
    require!(
        seen.dropped(),
        "The task outlived its wrapper. Does the wrapper's `Drop` abort it? Dropping a \
         `JoinHandle` only detaches the task."
    );
}

/// The work is too slow, so `timeout` drops `with_heartbeat`.
#[check(stage = 3, points = 1)]
async fn a_timeout_stops_the_heartbeat() {
    let (job, seen) = endless();
    let _ = timeout(ms(5), with_heartbeat(job, pending().boxed() as BoxFuture<'static, u8>)).await;
    note("a timeout has dropped the future of `with_heartbeat`");
    settle().await;
    require!(
        seen.dropped(),
        "`with_heartbeat` was cancelled, and its task runs on. Dropping a handle only detaches \
         the task, and an `abort` after the await never runs. Abort from a guard."
    );
}
