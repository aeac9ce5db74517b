//! The hidden checks: callers that meet, are cancelled, or hear late of a failure.

use std::panic::resume_unwind;

use probe::{DropCounter, Gate, Task, check, if_stuck, note, require, require_eq};
use probe_tokio::scene::{self, LONG, Tasks, finish, settled};
use probe_tokio::{ms, on_time, spawn, timed, until_idle};
use resilient_client::{GaveUp, RateLimit};
use tokio::time::sleep;

use crate::visible::support::{Fetch, Outcome, Server, Shelf, ask, get, outcomes};

/// A fetch that is counted, and gives `outcome` once `gate` is open.
fn gated(gate: &Gate, calls: &DropCounter, outcome: Outcome) -> Fetch {
    let (wait, calls) = (gate.wait(), calls.clone());
    Box::new(move || {
        drop(calls.token());
        Box::pin(async move {
            wait.await;
            outcome
        })
    })
}

#[check]
async fn the_budget_cuts_an_attempt_short() {
    let server = Server::new(5000, 0);
    let (result, took) = timed("retry", server.retry_for(300)).await;
    require!(
        on_time(took, ms(300)),
        "One attempt was slower than the whole budget, and `retry` did not give up as that ended. \
         Is the clock only looked at between attempts?",
        "It took {took:?} of 300 ms."
    );
    require_eq!(
        result,
        Err(GaveUp { last_error: None }),
        "No attempt had ended, so there is no last error."
    );
}

#[check(stage = 2)]
async fn a_quiet_time_saves_up_no_turns() {
    let limit = RateLimit::new(ms(100));
    limit.wait().await;
    note("nobody comes for ten gaps");
    sleep(ms(1050)).await;
    let waits = [timed("first", limit.wait()).await.1, timed("second", limit.wait()).await.1];
    require!(
        on_time(waits[0], ms(0)) && on_time(waits[0] + waits[1], ms(100)),
        "After a quiet time, two callers did not go at once and then a gap later. Is a turn ever \
         booked in the past?",
        "They waited {waits:?}."
    );
}

#[check(seconds = 10)]
fn two_callers_may_book_at_once() {
    scene::explore(Tasks::Together, || {
        let limit = settled(|| RateLimit::new(LONG));
        let is_let_through = || {
            let mut task = Task::new("caller", limit.wait());
            // A sleep until this very moment may still take a tick.
            task.poll().is_ready() || {
                std::thread::sleep(ms(5));
                task.run_until_stalled().is_ready()
            }
        };
        require!(
            scene::two(("one caller", is_let_through), ("another", is_let_through)) != (true, true),
            "Two callers came at once, and both were let through. Are the look at the next turn \
             and the booking under one hold of the lock?"
        );
    });
}

#[check(stage = 3)]
async fn keys_do_not_wait_for_each_other() {
    let (cache, server) = (Shelf::default(), Server::new(100, 0));
    let callers = ["a", "b"].map(|key| ask(&cache, key, &server));
    let (mut values, took) = timed("both", outcomes(callers)).await;
    values.sort();
    require_eq!(
        values,
        vec![Some(Ok(1)), Some(Ok(2))],
        "Two keys did not each get a fetch of their own."
    );
    require!(
        on_time(took, ms(100)),
        "The fetch of one key waited for that of another. Is the map's lock held across the await?"
    );
}

#[check(seconds = 10)]
fn two_callers_may_ask_at_once() {
    scene::explore(Tasks::Together, || {
        let (cache, gate, calls) =
            (Shelf::default(), Gate::new("the way for a fetch"), DropCounter::new());
        gate.open();
        if_stuck("Two callers asked for one key at once, and one was never answered.");
        let caller =
            || finish(&mut Task::new("caller", get(&cache, "a", gated(&gate, &calls, Ok(1)))));
        let _ = scene::two(("one caller", caller), ("another", caller));
        require!(
            calls.made() == 1,
            "Two callers asked for one key at once, and both fetched it. Are the look in the map \
             and the insertion under one hold of the lock?"
        );
    });
}

#[check(stage = 4)]
async fn the_first_caller_may_be_cancelled() {
    if_stuck(
        "The caller who began a fetch was cancelled, and the others waited for ever. Who drives \
         that fetch now, or starts another?",
    );
    let (cache, server) = (Shelf::default(), Server::new(100, 0));
    for (key, others_wait) in [("a", true), ("b", false)] {
        let (first, before) = (ask(&cache, key, &server), server.requests.made());
        until_idle().await;
        let two_more = || [(); 2].map(|()| ask(&cache, key, &server));
        let waiting = others_wait.then(two_more);
        sleep(ms(50)).await;
        note("the first caller is cancelled");
        first.abort();
        until_idle().await;
        let got = outcomes(waiting.unwrap_or_else(two_more)).await;
        require!(
            matches!(got[0], Some(Ok(_)))
                && got[0] == got[1]
                && server.requests.made() <= before + 2,
            "The caller who began a fetch was cancelled, and the others did not get one value \
             between them. Do they panic at a closed channel, or does each fetch for itself?",
            "They got {got:?}."
        );
    }
}

#[check]
async fn a_fetch_that_panics_spoils_nothing() {
    if_stuck("A fetch panicked, and a caller for that key waited for ever. What clears its entry?");
    let (cache, server) = (Shelf::default(), Server::new(100, 0));
    let panics: Fetch = Box::new(|| {
        Box::pin(async {
            sleep(ms(100)).await;
            note("the fetch panics");
            resume_unwind(Box::new("a bug"))
        })
    });
    let first = spawn(get(&cache, "a", panics));
    until_idle().await;
    outcomes([first, ask(&cache, "a", &server)]).await;
    require_eq!(
        outcomes([ask(&cache, "a", &server)]).await,
        vec![Some(Ok(1))],
        "A fetch had panicked, and a later caller did not get a value. No line after its await \
         was run: does a guard take it out of the map?"
    );
}

#[check]
async fn a_slow_waiter_does_not_evict_a_newer_fetch() {
    let (cache, server) = (Shelf::default(), Server::new(100, 1));
    let first = ask(&cache, "a", &server);
    until_idle().await;
    let mut slow = Task::new("slow waiter", get(&cache, "a", server.fetch()));
    let _ = slow.run_until_stalled();
    outcomes([first]).await;
    let second = ask(&cache, "a", &server);
    sleep(ms(10)).await;
    let _ = slow.run_until_stalled();
    require_eq!(
        outcomes([second, ask(&cache, "a", &server)]).await,
        vec![Some(Ok(2)); 2],
        "A waiter heard late of a failed fetch, while the next was on its way, and then a third \
         was made. Does each waiter remove the key, whichever fetch is there by then?"
    );
}

#[check]
async fn an_abandoned_fetch_does_not_leak() {
    let (cache, server) = (Shelf::default(), Server::new(100, 0));
    let caller = ask(&cache, "a", &server);
    sleep(ms(50)).await;
    require!(server.requests.alive() == 1, "A caller asked for a key, and no fetch is on its way.");
    note("the only caller is cancelled, and the cache is dropped");
    caller.abort();
    drop(cache);
    sleep(ms(100)).await;
    require!(
        server.requests.alive() == 0,
        "The cache and its only caller were gone, and their fetch was neither finished nor \
         dropped. Does it hold an `Arc` of the map that holds it? Give it a `Weak`."
    );
}

#[check(seconds = 10)]
fn a_failure_may_meet_a_newcomer() {
    scene::explore(Tasks::Together, || {
        let (cache, gate, calls) =
            (Shelf::default(), Gate::new("the way for a fetch"), DropCounter::new());
        let call = |outcome| Task::new("caller", get(&cache, "a", gated(&gate, &calls, outcome)));
        let mut first = call(Err(1));
        let _ = settled(|| first.poll());
        if_stuck("A caller came just as a fetch failed, and was never answered.");
        let fail = || {
            gate.open();
            finish(&mut first)
        };
        // Having seen the error, a caller must not be given it again.
        let ask_twice = || finish(&mut call(Ok(2))).or_else(|_| finish(&mut call(Ok(2))));
        require!(
            scene::two(("fail", fail), ("newcomer", ask_twice)).1 == Ok(2),
            "A caller was given an error, asked again, and got the same one. Is a failed fetch \
             taken out of the map before its error is shared?"
        );
    });
}
