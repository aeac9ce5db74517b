//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use backpressure::feed;
use probe::{Gate, check, if_stuck, note, require, require_eq};
use probe_tokio::{pause, until_idle};
use support::{ADD_REFUSED, bucket, catalog, drain, stage};

/// Nobody receives at first, so the listing has to wait.
#[check(stage = 1, points = 1)]
async fn the_feed_waits_for_its_consumer() {
    for (length, capacity) in [(100, 1), (1_000, 8)] {
        let (source, taken) = bucket(length);
        note(format!("call `feed` on {length} items, with a capacity of {capacity}"));
        let output = feed(source, capacity);
        until_idle().await;
        note(format!("nobody receives, and {} items are taken", taken.made()));
        require!(
            taken.made() <= capacity + 1,
            "The producer ran ahead of a stalled consumer. Send on a channel of \
             `capacity`, and wait for each send before you take the next item.",
            "it took {} items, with a capacity of {capacity}",
            taken.made()
        );
        require!(
            output.len() == capacity && output.max_capacity() == capacity,
            "The feed must fill a channel of exactly `capacity`, in the background. Does a \
             spawned task do the sending, and `.await` each `send`?"
        );
        let items = drain(output).await;
        require!(
            items.iter().copied().eq(0..length),
            "Every item must arrive, in order. Does the feed wait for room when the channel is \
             full?",
            "{} of {length} arrived, starting with {:?}",
            items.len(),
            &items[..items.len().min(10)]
        );
    }
}

/// The input ends while the last thumbnails are still being made.
#[check(stage = 2, points = 2)]
async fn every_item_comes_through_a_stage() {
    let with_room = "The output had room for every result, and they did not come out once each. \
                     Is each `send` awaited? What becomes of the jobs that are running when the \
                     input ends? They must still finish and send.";
    let when_full = "Results were lost, but only when the output was small enough to fill. Does \
                     a job give up on a full channel, as `try_send` does? Wait for room.";
    for (capacity, diagnosis) in [(16, with_room), (2, when_full)] {
        for length in [0, 1, 10] {
            let thumbnails = stage(feed(bucket(length).0, 2), 3, capacity, |picture| async move {
                pause(10).await;
                picture + 100
            });
            let results = drain(thumbnails).await;
            let has_each = (100..100 + length).all(|one| results.contains(&one));
            require!(
                results.len() as u64 == length && has_each,
                diagnosis,
                "{length} pictures gave {results:?}"
            );
        }
    }
}

#[check(stage = 3, points = 1)]
async fn the_catalog_counts_what_it_has_saved() {
    let database = Gate::new("the way for saves to finish");
    database.open();
    let (catalog, _actor, saved) = catalog(4, &database);
    if_stuck(
        "`add` never finished, though the mailbox had room. Does it wait for a reply that the \
         actor never sends?",
    );
    for name in ["cat", "dog"] {
        note(format!("call `add` for {name:?}"));
        require_eq!(catalog.clone().add(name.into()).await, Ok(()), ADD_REFUSED);
    }
    if_stuck("`count` never finished. Does the actor get the request, and reply?");
    note("call `count`");
    let count = catalog.count().await;
    require!(
        count.is_ok(),
        "`count` was refused, though a handle is alive and no save has failed. Is its `send` \
         awaited? Does the actor reply, and go on after each request?",
        "it gave {count:?}"
    );
    require_eq!(
        count,
        Ok(2_usize),
        "`count` must include the names that were sent before it. Does `add` await its `send`? Do \
         both go through the same mailbox? Does the actor count each save?"
    );
    saved.require(
        &["cat", "dog"],
        "Each name must be saved, in the order sent. Does the actor call `save`, and `.await` the \
         future that it gives?",
    );
}

/// The last handle goes while three names are waiting.
#[allow(clippy::drop_non_drop, reason = "the starter has no fields yet")]
#[check(stage = 4, points = 1)]
async fn the_actor_drains_its_mailbox_and_ends() {
    let database = Gate::new("the way for saves to finish");
    let (catalog, actor, saved) = catalog(4, &database);
    let last = catalog.clone();
    note("drop one of two handles");
    drop(catalog);
    until_idle().await;
    for name in ["a", "b", "c"] {
        note(format!("call `try_add` for {name:?}"));
        require_eq!(
            last.try_add(name.into()),
            Ok(()),
            "One handle was dropped, and another's `try_add` was refused though there was room. \
             Does the actor stop while a handle is alive?"
        );
    }
    note("drop the last handle");
    drop(last);
    until_idle().await;
    database.open();
    if_stuck("Every handle is gone, and the actor still waits. Does it hold a sender itself?");
    require_eq!(
        actor.await.ok(),
        Some(3),
        "The actor must finish its mailbox, and return the number of names saved. Does its loop \
         run until `recv` gives `None`?"
    );
    saved.require(
        &["a", "b", "c"],
        "Names in the mailbox were lost when the last handle went. Is each save awaited before \
         the actor returns?",
    );
}
