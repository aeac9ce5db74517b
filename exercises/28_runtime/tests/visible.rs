//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::io::Read;
use std::net::Shutdown;
use std::rc::Rc;
use std::time::{Duration, Instant};

use probe::threads::until_asleep;
use probe::{Gate, check, if_stuck, net, note, require, require_eq, spy, yield_times};
use support::{
    HOUR, SLEEP_EARLY, echoes, new_runtime, opened_when, run, spawn, spawn_then_open,
    start_server_with_clients,
};

/// No socket and no timer is involved, so only wakes keep the loop going.
#[check(points = 2, stage = 1)]
fn tasks_run_and_spawn_tasks() {
    let (mut runtime, handle) = new_runtime();
    if_stuck(
        "The future woke itself during its poll, and `block_on` never finished it. Does the waker \
         in your `Context` ring the bell? If it sets a flag in place of that, is the flag cleared \
         before the polls, not after them?",
    );
    note("call `block_on` on a future that yields three times");
    require_eq!(
        runtime.block_on(async {
            yield_times(3).await;
            7
        }),
        7,
        "`block_on` must return the output of its future. Does it return what is inside the \
         `Ready`?"
    );

    // An idle task, as a real server always has some.
    handle.spawn(std::future::pending());
    let done = Rc::new(Gate::new("the gate that says the task is done"));
    let (inner, opener) = (handle.clone(), done.clone());
    let parent = async move {
        yield_times(3).await;
        note("spawn \"child\"");
        inner.spawn(spy("child", async move { opener.open() }).0);
        std::future::pending().await
    };
    if_stuck(
        "A task was to yield, and then to spawn one that wakes the main future, and `block_on` \
         never returned. Are spawned tasks polled, and is the set polled after a `push`? Does a \
         spawn keep the runtime from sleeping, as a wake does?",
    );
    note("call `block_on`");
    runtime.block_on(async {
        note("spawn \"parent\"");
        handle.spawn(spy("parent", parent).0);
        done.wait().await;
    });
}

/// The short sleeps begin when the runtime already knows of a long one.
#[check(points = 1, stage = 2, in_turns)]
fn the_runtime_wakes_for_the_earliest_timer() {
    let (mut runtime, handle) = new_runtime();
    note("spawn a sleep of an hour");
    handle.spawn(handle.sleep(HOUR));
    let slept_through = "The runtime slept through a timer. Is the timeout of the wait the time \
                         to the next deadline, worked out after the polls? Are the due timers \
                         woken after the wait?";
    if_stuck(slept_through);
    note("call `block_on`");
    runtime.block_on(async {
        for duration in [0, 2_500, 900].map(Duration::from_micros) {
            yield_times(3).await;
            let start = Instant::now();
            note(format!("sleep for {duration:?}"));
            spy("sleep", handle.sleep(duration)).0.await;
            require!(start.elapsed() >= duration, SLEEP_EARLY);
            require!(start.elapsed() < HOUR / 2, slept_through);
        }
    });
    if_stuck(
        "The main future's sleeps ended, and that of a spawned task never did. A task is polled \
         only when it is woken: is `wake_due` called after each wait?",
    );
    note("spawn a sleep of 5 ms");
    let slept = spawn_then_open(&handle, handle.sleep(Duration::from_millis(5)));
    run(&mut runtime, slept.wait());
}

/// Each wake comes once the runtime sleeps: first with no timer, and then with a far one.
#[check(points = 1, stage = 3, in_turns)]
fn a_wake_from_another_thread_ends_the_wait() {
    let unheard = "Another thread woke a future while the runtime slept, and it was never \
        polled. Does the waker ring the bell, each time that the thread may be asleep?";
    if_stuck(unheard);
    let start = Instant::now();
    let (mut runtime, handle) = new_runtime();
    for _ in 0..2 {
        run(&mut runtime, async {
            opened_when(until_asleep).wait().await;
            spawn_then_open(&handle, opened_when(until_asleep).wait()).wait().await;
        });
        note("spawn a sleep of an hour");
        spawn(&handle, handle.sleep(HOUR));
    }
    require!(start.elapsed() < HOUR / 2, unheard);
}

#[check(points = 1, stage = 4)]
fn the_server_echoes_for_many_clients() {
    let (address, mut clients) = start_server_with_clients(HOUR, 20);
    if_stuck(
        "Many clients were connected, and one got no echo. Does each have a task of its own, which \
         writes back each read? Does the runtime wait in the `Poller` that has their sockets?",
    );
    for text in ["a longer greeting", "bye"] {
        for client in clients.iter_mut().rev() {
            require!(
                echoes(client, text),
                "A client did not get back what it had sent. Does its task await the echo, write \
                 just the bytes that were read, and then read again?"
            );
        }
        clients.push(net::connect(address));
    }
    if_stuck(
        "The client has finished sending, and the server never closed the connection. Does a read \
         of 0 end the task?",
    );
    note("a client finishes sending, and waits to be closed");
    clients[0].shutdown(Shutdown::Write).unwrap();
    require!(
        matches!(clients[0].read(&mut [0]), Ok(0)),
        "A client finished sending, and got more bytes or an error in place of a clean close. \
         Does the task write anything after a read of 0?"
    );
}
