//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::io::Read;
use std::net::Shutdown;
use std::rc::Rc;
use std::time::{Duration, Instant};

use probe::{Gate, check, if_stuck, net, require, require_eq, spy, yield_times};
use support::{HOUR, echoes, new_runtime, start_server_with_clients};

/// No socket and no timer is involved, so only wakes keep the loop going.
#[check(points = 2)]
fn tasks_run_and_spawn_tasks() {
    let (mut runtime, handle) = new_runtime();
    if_stuck("The future woke itself during its poll, and the runtime slept all the same.");
    require_eq!(
        runtime.block_on(async {
            yield_times(3).await;
            7
        }),
        7,
        "`block_on` must return the output of its future."
    );

    // An idle task, as a real server always has some.
    handle.spawn(std::future::pending());
    let done = Rc::new(Gate::new("done"));
    let (inner, opener) = (handle.clone(), done.clone());
    let parent = async move {
        yield_times(3).await;
        inner.spawn(spy("child", async move { opener.open() }).0);
        std::future::pending().await
    };
    if_stuck(
        "A spawned task never ran. A spawn must keep the runtime from sleeping, as a \
         wake does.",
    );
    runtime.block_on(async {
        handle.spawn(spy("parent", parent).0);
        done.wait().await;
    });
}

/// The short sleeps begin when the runtime already knows of a long one.
#[check(points = 2)]
fn the_runtime_wakes_for_the_earliest_timer() {
    let (mut runtime, handle) = new_runtime();
    handle.spawn(handle.sleep(HOUR));
    if_stuck(
        "The runtime slept through a timer. After the polls, make the next deadline \
         the timeout of the wait, and after the wait, wake the timers that are due.",
    );
    runtime.block_on(async {
        for duration in [0, 2_500, 900].map(Duration::from_micros) {
            yield_times(3).await;
            let start = Instant::now();
            spy("sleep", handle.sleep(duration)).0.await;
            require!(start.elapsed() >= duration, "A sleep ended before its deadline.");
        }
    });
}

#[check(points = 1)]
fn the_server_echoes_for_many_clients() {
    let (address, mut clients) = start_server_with_clients(HOUR, 20);
    if_stuck("A client got no echo while others were connected. Does each have a task of its own?");
    for text in ["a longer greeting", "bye"] {
        for client in clients.iter_mut().rev() {
            require!(echoes(client, text), "A client did not get back what it had sent.");
        }
        clients.push(net::connect(address));
    }
    if_stuck("The client has finished sending, and the server never closed the connection.");
    clients[0].shutdown(Shutdown::Write).unwrap();
    require!(
        matches!(clients[0].read(&mut [0]), Ok(0)),
        "The server sent more than it had received."
    );
}
