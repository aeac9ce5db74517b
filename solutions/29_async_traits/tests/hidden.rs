//! The hidden checks: when the work is done, and what is left of work that is cut short.

use async_traits::{AnyStore, Memory, Page, Store, edit, measure};
use futures::FutureExt;
use probe::{Gate, Task, block_on, check, if_stuck, note, race, require, require_eq};

use crate::visible::support::{Remote, measured, page, text_of};

#[check(stage = 1, points = 1)]
fn memory_does_nothing_until_polled() {
    let store = Memory::default();
    note("a `put` is made, and dropped with no poll");
    drop(store.put("home", page("abandoned", &[])));
    require!(
        block_on(store.get("home")).is_none(),
        "A `put` that was never polled stored its page. Is it a plain `fn` that does the work, \
         and then returns a ready future? The `impl` may still say `async fn`."
    );

    note("a `get` is made, and polled only after a `put`");
    let late = store.get("home");
    block_on(store.put("home", page("welcome", &[])));
    require!(
        block_on(late).is_some(),
        "A `get` missed a page that was put before its first poll. Is it a plain `fn` that looks \
         at the call? The `impl` may still say `async fn`."
    );
}

#[check(stage = 1, points = 1, seconds = 10)]
fn requests_may_meet_on_two_threads() {
    race::explore(|| {
        let store = Memory::default();
        let put = |title| block_on(store.put(title, page("text", &[])));
        race::two(("put cats", || put("cats")), ("put dogs", || put("dogs")));
        require!(
            block_on(store.get("cats")).is_some() && block_on(store.get("dogs")).is_some(),
            "Two threads each put a page, and one of the pages is missing."
        );
    });
    for other_writes in [true, false] {
        race::explore(move || {
            let store = Memory::default();
            let put = || block_on(store.put("home", page("text", &[])));
            let get = || {
                require!(
                    block_on(store.get("home")).is_some(),
                    "A page was there all along, and a `get` that met another request missed it."
                );
            };
            race::calmly(put);
            race::two(("get", get), ("other", || if other_writes { put() } else { get() }));
        });
    }
}

#[check(stage = 2, points = 1)]
fn any_store_waits_as_the_store_inside_does() {
    if_stuck(
        "The store inside could not answer yet, and the thread was blocked. Does `AnyStore` use a \
         `block_on`? Box the future itself, and not its result.",
    );
    let gate = Gate::new("the way for the store to answer");
    let mut remote = Remote::with(&[("home", "welcome", &[])]);
    remote.gate = Some(gate.clone());
    let store = AnyStore::new(remote.clone());
    let mut get = Task::new("get", store.get("home"));
    let mut put = Task::new("put", store.put("news", page("none", &[])));
    remote.log.require(
        &[],
        "The store inside got a request before any poll. Does `AnyStore` start it at the call?",
    );
    let _ = (get.run_until_stalled(), put.run_until_stalled());
    remote.log.require(
        &["get home", "put news"],
        "Two requests were polled, and did not both reach the store inside. Does one wait for a \
         lock that the other holds? The methods take `&self`, so they need none.",
    );
    gate.open();
    put.finish();
    require!(
        text_of(get.finish()).is_some() && remote.text("news").is_some(),
        "The store inside answered, and a request that had waited for it came to nothing."
    );
}

/// Requires that a future is lazy, and is pending while the store is.
fn require_patience(start: fn(&Remote) -> Task<'_, ()>) {
    if_stuck(
        "The store could not answer yet, and the thread was blocked. Do you use a `block_on` in \
         place of an `.await`?",
    );
    let gate = Gate::new("the way for the store to answer");
    let mut store = Remote::with(&[("home", "welcome", &[])]);
    store.gate = Some(gate.clone());
    let mut task = start(&store);
    store.log.require(&[], "The store got a request before any poll. Is one started at the call?");
    require!(task.run_until_stalled().is_pending(), "It ended before the store had answered.");
    gate.open();
    task.finish();
}

#[check(stage = 3, points = 1)]
fn only_a_change_that_succeeds_is_stored() {
    require_patience(|store| {
        let editing = edit(store, "home", |_: &mut Page| Box::pin(async { Ok::<(), ()>(()) }));
        Task::new("edit", editing.map(drop))
    });
    if_stuck("The future of `change` could not end yet, and the thread was blocked. Await it.");

    let store = Remote::with(&[("home", "welcome", &[])]);
    let gate = Gate::new("the way for the change to end");
    let vandalise = || {
        let gate = gate.clone();
        let editing = edit(&store, "home", move |page: &mut Page| {
            page.text.clear();
            let decided = gate.wait();
            Box::pin(async move {
                decided.await;
                Err::<(), u8>(3)
            })
        });
        Task::new("edit", editing)
    };

    let mut cancelled = vandalise();
    require!(
        cancelled.run_until_stalled().is_pending(),
        "`edit` ended before the future of `change` had. Is that future awaited?"
    );
    note("the edit is cancelled in the middle of its change");
    drop(cancelled);
    store.log.require(
        &["get home"],
        "The change had not ended, so the store should have had one `get` and no `put`. Is the \
         page put before the future of `change` is awaited?",
    );

    gate.open();
    let result: Result<(), u8> = vandalise().finish();
    store.log.require(
        &["get home", "get home"],
        "The change gave `Err`, so the store should have had no `put`. Do you look at the result \
         before you put the page?",
    );
    require_eq!(result, Err(3), "`edit` did not give the error of `change`.");
}

#[check(stage = 4, points = 1)]
fn a_missing_page_counts_for_nothing() {
    let store = Remote::with(&[("home", "é", &["gone", "blank"]), ("blank", "", &[])]);
    let (total, reports) = measured(&store, "gone");
    require!(
        total == 0 && reports.entries().is_empty(),
        "A title with no page was counted or reported. Is it taken for an empty page?"
    );
    measured(&store, "home").1.require(
        &["blank: 0", "home: 2"],
        "The first child of \"home\" has no page, the second is empty, and its own text is one \
         letter of two bytes. Does the walk go on after a missing page, and count with `len`?",
    );
}

#[check(stage = 4, points = 1)]
fn a_walk_waits_for_the_store() {
    require_patience(|store| {
        Task::new(
            "measure",
            async { measure(store, "home", &mut |_: &str, _: usize| {}).await }.map(drop),
        )
    });
}
