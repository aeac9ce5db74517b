//! The hidden checks: one for each rule of the lesson.

use std::panic::resume_unwind;

use graceful_shutdown::{Request, Trigger, serve, signal};
use probe::{DropCounter, Task, check, require, require_eq};
use probe_tokio::{ms, until_idle};
use tokio::sync::mpsc;

use crate::visible::support::{GRACE, Server, pause};

#[check(points = 2)]
async fn the_signal_stays_set() {
    let (trigger, shutdown) = signal();
    let early_clone = shutdown.clone();
    trigger.fire();
    until_idle().await;
    for listener in [&shutdown, &shutdown, &early_clone, &shutdown.clone()] {
        require!(
            Task::new("late", listener.requested()).run_until_stalled().is_ready(),
            "This task was not listening at the moment of the signal, and missed it. Use \
             a signal that stays set, such as a `watch` channel."
        );
    }
}

#[check(points = 1)]
async fn a_dropped_trigger_counts_as_fired() {
    let (mut server, trigger) = Server::start();
    let _client = server.client(&[]);
    until_idle().await;
    drop(trigger);
    pause(GRACE * 2).await;
    require!(
        server.task.is_finished(),
        "The trigger was dropped, and the server ran on. Nothing can stop it now."
    );
    server.stopped().await;
}

#[check(points = 2)]
async fn the_listener_and_idle_connections_close_at_once() {
    let (server, trigger) = Server::start();
    let (idle, busy) = (server.client(&[]), server.client(&[("work", 500)]));
    until_idle().await;
    let unaccepted = server.client(&[]);
    trigger.fire();
    until_idle().await;
    require!(
        idle.is_closed(),
        "An idle connection stayed open after the signal. Race the wait for its next \
         request against the signal."
    );
    require!(
        server.listener.is_closed(),
        "The listener stayed open during the drain, so new clients queue for a \
         server that will never serve them. Drop it first."
    );
    require!(
        unaccepted.is_closed(),
        "A connection that was still in the listener stayed open during the drain. \
         `close` keeps what is queued: drop the listener."
    );
    require!(!busy.is_closed(), "A connection was dropped in the middle of its request.");
}

#[check(points = 2)]
async fn no_request_begins_after_the_signal() {
    // With so many, a fair `select!` cannot pick the signal every time.
    let (mut server, trigger) = Server::start();
    let _clients = [(); 64].map(|()| server.client(&[("first", 20), ("second", 20)]));
    pause(10).await;
    trigger.fire();
    server.stopped().await;
    require!(
        server.running.made() == 64,
        "A waiting request began after the signal. When both are ready, the signal \
         must win: see `biased`."
    );

    // The signal comes at each moment round the first poll of a connection's task.
    for turns in 0..4 {
        let (mut server, trigger) = Server::start();
        let _clients = [server.client(&[]), server.client(&[("work", 20)])];
        for _ in 0..turns {
            probe::yield_times(1).await;
        }
        let begun = server.running.made();
        trigger.fire();
        let (aborted, _) = server.stopped().await;
        require!(aborted == 0, "A task that had only just been spawned missed the signal.");
        require!(server.running.made() == begun, "A request began after the signal.");
    }
}

#[check(points = 2)]
async fn there_is_one_deadline_and_it_counts_from_the_signal() {
    let (mut server, trigger) = Server::start();
    pause(GRACE * 5).await;
    let _clients = [600, 1_200, 1_800].map(|time| server.client(&[("work", time)]));
    until_idle().await;
    trigger.fire();
    require_eq!(
        server.stopped().await,
        (2, GRACE),
        "There is one deadline for all, `grace` after the signal. It does not start \
         with the server, or again for each task."
    );
    abort_a_crowd().await;
}

/// Awaits `serve` as `main` would. A task that yields goes behind all that it has
/// aborted, but the main future gets its next turn after a few dozen of them.
async fn abort_a_crowd() {
    const CROWD: usize = 300;
    let (listener, connections) = mpsc::channel(CROWD);
    let running = DropCounter::new();
    for _ in 0..CROWD {
        let (client, connection) = mpsc::channel::<Request>(1);
        let token = running.token();
        let _ = client.try_send(Box::pin(async move {
            pause(GRACE * 2).await;
            drop(token);
        }));
        let _ = listener.try_send(connection);
    }
    let (trigger, shutdown) = signal();
    let fire = async {
        pause(10).await;
        trigger.fire();
    };
    let (aborted, ()): (usize, ()) = tokio::join!(serve(connections, shutdown, ms(GRACE)), fire);
    require!(
        running.alive() == 0,
        "`serve` returned before all the aborted requests had been dropped. An abort only asks \
         for that, and a yield does not wait for it. Join every task.",
        "{} of {CROWD} were still alive",
        running.alive()
    );
    require_eq!(aborted, CROWD, "`serve` must count every request that it aborts.");
}

#[check(points = 2)]
async fn ended_connections_do_no_harm_and_are_forgotten() {
    let (mut server, trigger) = Server::start();
    let remains = DropCounter::new();
    // More end together than come afterwards, so one join for each newcomer is too few.
    for _ in 0..5 {
        let payload = Box::new(remains.token());
        let _ = server.client(&[]).try_send(Box::pin(async {
            pause(1).await;
            resume_unwind(payload)
        }));
    }
    for _ in 0..2 {
        pause(10).await;
        drop(server.client(&[("after", 1)]));
    }
    pause(10).await;
    server.finished.require(&["after", "after"], "One request's panic stopped the whole server.");
    require!(
        remains.alive() == 0,
        "The result of a task that ended long ago is still in memory, so the server \
         grows with every connection. Join tasks as they end, and all that have ended."
    );

    let (_slow, crashing) = (server.client(&[("slow", 50)]), server.client(&[]));
    let _ = crashing.try_send(Box::pin(async {
        pause(10).await;
        resume_unwind(Box::new(()))
    }));
    until_idle().await;
    trigger.fire();
    require_eq!(
        server.stopped().await,
        (0, 50),
        "A panic during the drain must neither end the drain nor count as an abort."
    );
}

/// A server whose listener ended long ago, and its one connection, which is idle.
async fn without_a_listener() -> (Server, Trigger, mpsc::Sender<Request>) {
    let (mut server, trigger) = Server::start();
    let client = server.client(&[("long", GRACE * 2), ("next", 1)]);
    server.listener = mpsc::channel(1).0;
    pause(GRACE * 3).await;
    require!(
        !server.task.is_finished(),
        "`serve` returned before the signal, because the listener ended."
    );
    server.finished.require(&["long", "next"], "Open connections must be served until the signal.");
    (server, trigger, client)
}

#[check(points = 1)]
async fn the_end_of_the_listener_is_no_signal() {
    // Busy first: a deadline that has already passed catches an idle task only by luck.
    let (mut server, trigger, client) = without_a_listener().await;
    let _ = client.try_send(Box::pin(pause(20)));
    until_idle().await;
    trigger.fire();
    require_eq!(
        server.stopped().await,
        (0, 20),
        "A request in flight has `grace` from the signal, however long ago the listener ended."
    );

    let (mut server, trigger, _client) = without_a_listener().await;
    trigger.fire();
    require_eq!(
        server.stopped().await,
        (0, 0),
        "With nothing in flight, `serve` must return at once."
    );
}

#[check(points = 1)]
async fn dropping_the_server_aborts_its_connections() {
    let (server, _trigger) = Server::start();
    let clients = busy_and_idle_clients(&server).await;
    require!(
        all_end_with(server, &clients).await,
        "A connection's task outlived the server. Dropping a `JoinHandle` only \
         detaches its task."
    );

    let (server, trigger) = Server::start();
    let clients = busy_and_idle_clients(&server).await;
    trigger.fire();
    pause(10).await;
    require!(
        all_end_with(server, &clients).await,
        "`serve` was dropped during the drain, and a request ran on. Whatever aborts the \
         tasks on a drop must hold them until they have ended."
    );
}

async fn busy_and_idle_clients(server: &Server) -> [mpsc::Sender<Request>; 2] {
    let clients = [server.client(&[("work", 500)]), server.client(&[])];
    until_idle().await;
    require!(server.running.alive() == 1, "A request was sent, and never began.");
    clients
}

/// Drops `serve`, and tells whether every request and connection went with it.
async fn all_end_with(server: Server, clients: &[mpsc::Sender<Request>]) -> bool {
    server.task.abort();
    until_idle().await;
    server.running.alive() == 0 && clients.iter().all(mpsc::Sender::is_closed)
}
