//! The hidden checks: one for each rule of the lesson.

use std::panic::resume_unwind;
use std::time::Duration;

use graceful_shutdown::{Connection, Request, Shutdown, Trigger, serve, signal};
use probe::threads::until_asleep;
use probe::{DropCounter, Gate, Task, check, if_stuck, note, race, require, require_eq};
use probe_tokio::scene::{self, LONG, Tasks, finish, settled};
use probe_tokio::{Spawned, ms, pause, spawn, until_idle};
use tokio::sync::mpsc;

use crate::visible::support::{GRACE, REQUESTED_EARLY, Server};

#[check(points = 1, stage = 1)]
async fn the_signal_stays_set() {
    let (trigger, shutdown) = signal();
    let early_clone = shutdown.clone();
    note("fire the signal");
    trigger.fire();
    until_idle().await;
    for listener in [&shutdown, &shutdown, &early_clone, &shutdown.clone()] {
        require!(
            Task::new("late", listener.requested()).run_until_stalled().is_ready(),
            "`requested` was called after the signal, and was not ready. Use a signal that stays \
             set, for every clone and every call, such as the value of a `watch` channel."
        );
    }

    let (trigger, shutdown) = signal();
    note("drop the trigger");
    drop(trigger);
    until_idle().await;
    require!(
        Task::new("late", shutdown.requested()).run_until_stalled().is_ready(),
        "The trigger was dropped, and `requested` was not ready. That must count as firing it. \
         Does `requested` also return when its wait gives an error?"
    );
}

#[check(points = 1, seconds = 10)]
fn the_signal_may_come_in_the_middle_of_a_poll() {
    if_stuck(
        "The signal has come, and a call of `requested` still waits. Can the signal come between \
         its look and the start of its wait? Can two waiters take each other's place?",
    );
    let wait = |shutdown: &Shutdown| finish(&mut Task::new("late", shutdown.clone().requested()));
    for (fires, polled) in [(true, false), (true, true), (false, false), (false, true)] {
        scene::explore(Tasks::Together, move || {
            let (trigger, shutdown) = signal();
            let mut early = Task::new("early", shutdown.requested());
            require!(!polled || early.poll().is_pending(), REQUESTED_EARLY);
            scene::two(
                ("await", || if polled { finish(&mut early) } else { wait(&shutdown) }),
                (if fires { "fire" } else { "drop the trigger" }, || {
                    fires.then(move || trigger.fire())
                }),
            );
        });
    }
    // One waiter begins while another begins and gives up, and then two wait side by side.
    scene::explore_deeply(Tasks::Together, move || {
        let ((trigger, shutdown), gate) =
            (signal(), Gate::new("the gate that says the first was polled"));
        let (other, mut first) = (shutdown.clone(), Task::new("first", shutdown.requested()));
        let begin = || {
            let poll = first.poll();
            gate.open();
            poll
        };
        let come_and_go = || {
            let _ = Task::new("gives up", other.requested()).poll();
            let mut second = Task::new("second", other.requested());
            let poll = second.poll();
            gate.block();
            note("fire the signal");
            trigger.fire();
            if poll.is_pending() {
                second.wait_for_wake();
                second.finish();
            }
            poll
        };
        let polls = scene::two(("one waiter", begin), ("other waiters", come_and_go));
        require!(polls.0.is_pending() && polls.1.is_pending(), REQUESTED_EARLY);
        first.wait_for_wake();
        first.finish();
    });
}

#[check(points = 1, stage = 2)]
async fn ended_connections_do_no_harm_and_are_forgotten() {
    let (server, _trigger) = Server::start();
    let remains = DropCounter::new();
    // More end together than come afterwards, so one join for each newcomer is too few.
    for _ in 0..5 {
        let payload = Box::new(remains.token());
        let _ = server.client(&[]).try_send(Box::pin(async {
            pause(1).await;
            note("a request panics");
            resume_unwind(payload)
        }));
    }
    for _ in 0..2 {
        pause(10).await;
        drop(server.client(&[("after", 1)]));
    }
    pause(10).await;
    server.finished.require(
        &["after is done", "after is done"],
        "Some requests panicked, and later connections were not served. Does `serve` pass on how \
         a task ended?",
    );
    require!(
        remains.alive() == 0,
        "The result of a task that ended long ago is still in memory, so the server \
         grows with every connection. Join tasks as they end, and all that have ended."
    );
}

#[check(points = 1, stage = 3)]
async fn the_listener_and_idle_connections_close_at_once() {
    let (server, trigger) = Server::start();
    let (idle, busy) = (server.client(&[]), server.client(&[("work", 500)]));
    until_idle().await;
    let unaccepted = server.client(&[]);
    note("fire the signal");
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
        "A connection that was still in the listener stayed open during the drain. Is the \
         listener only closed? `close` keeps what is queued: drop the listener."
    );
    require!(
        !busy.is_closed(),
        "A connection was dropped in the middle of its request. Is the request awaited after the \
         `select!`, with the connection still alive?"
    );
}

#[check(points = 1)]
async fn a_dropped_trigger_counts_as_fired() {
    let (mut server, trigger) = Server::start();
    let _client = server.client(&[]);
    until_idle().await;
    note("drop the trigger");
    drop(trigger);
    pause(GRACE * 2).await;
    require!(
        server.task.is_finished(),
        "The trigger was dropped, and the server ran on. Nothing can stop it now. Does `serve` \
         wait through `requested`?"
    );
    server.stopped().await;
}

#[check(points = 1)]
async fn no_request_begins_after_the_signal() {
    // With so many, a fair `select!` cannot pick the signal every time.
    let (mut server, trigger) = Server::start();
    let _clients = [(); 64].map(|()| server.client(&[("first", 20), ("second", 20)]));
    pause(10).await;
    note("fire the signal");
    trigger.fire();
    server.stopped().await;
    require!(
        server.running.made() == 64,
        "A waiting request began after the signal. When both are ready, the signal must win. Is \
         the `select!` `biased`, with the signal first?"
    );

    // The signal comes at each moment round the first poll of a connection's task.
    for turns in 0..4 {
        let (mut server, trigger) = Server::start();
        let _clients = [server.client(&[]), server.client(&[("work", 20)])];
        for _ in 0..turns {
            probe::yield_times(1).await;
        }
        let begun = server.running.made();
        note("fire the signal");
        trigger.fire();
        let (aborted, _) = server.stopped().await;
        require!(
            aborted == 0,
            "The signal came just as two connections arrived, and `serve` counted an abort, \
             though no request needed one. Can a task that has only just been spawned miss the \
             signal?"
        );
        require!(
            server.running.made() == begun,
            "A request began after the signal. Does a task look at the signal before its first \
             request too?"
        );
    }
}

#[check(points = 1)]
async fn a_panic_does_not_end_the_drain() {
    let (mut server, trigger) = Server::start();
    let _ = server.client(&[]).try_send(Box::pin(async {
        note("a request panics");
        resume_unwind(Box::new(()))
    }));
    pause(10).await;
    let (_slow, crashing) = (server.client(&[("slow", 50)]), server.client(&[]));
    let _ = crashing.try_send(Box::pin(async {
        pause(10).await;
        note("a request panics");
        resume_unwind(Box::new(()))
    }));
    until_idle().await;
    note("fire the signal");
    trigger.fire();
    require_eq!(
        server.stopped().await,
        (0, 50),
        "A panic, before or during the drain, must neither end the drain nor count as an abort. \
         Does the drain go on after an `Err` from `join_next`? These are (aborted, milliseconds)."
    );
}

/// A server whose listener ended long ago, and its one connection, which is idle.
async fn without_a_listener() -> (Server, Trigger, mpsc::Sender<Request>) {
    let (mut server, trigger) = Server::start();
    let client = server.client(&[("long", GRACE * 2), ("next", 1)]);
    note("end the listener");
    server.listener = mpsc::channel(1).0;
    pause(GRACE * 3).await;
    require!(
        !server.task.is_finished(),
        "The listener ended, and `serve` returned before the signal. Does a `None` from the \
         listener end the loop?"
    );
    server.finished.require(
        &["long is done", "next is done"],
        "Open connections must be served until the signal. Does the end of the listener start the \
         drain, or drop the tasks?",
    );
    (server, trigger, client)
}

#[check(points = 1)]
async fn the_end_of_the_listener_is_no_signal() {
    // Busy first: a deadline that has already passed catches an idle task only by luck.
    let (mut server, trigger, client) = without_a_listener().await;
    note("the client sends a request of 20 ms");
    let _ = client.try_send(Box::pin(pause(20)));
    until_idle().await;
    note("fire the signal");
    trigger.fire();
    require_eq!(
        server.stopped().await,
        (0, 20),
        "A request had 20 ms to go at the signal, and `serve` did not return 0 as it ended. Does \
         `grace` count from the signal, however long ago `serve` began or the listener ended?"
    );

    let (mut server, trigger, _client) = without_a_listener().await;
    note("fire the signal");
    trigger.fire();
    require_eq!(
        server.stopped().await,
        (0, 0),
        "With nothing in flight, `serve` must return at once. Does an idle connection hear the \
         signal? Does `serve` wait out `grace`? These are (aborted, milliseconds)."
    );
}

/// A server for race scenes. Its requests end when `done` opens.
struct Raced {
    listener: mpsc::Sender<Connection>,
    /// Gives what `serve` returned, and how many requests were running just then.
    task: Spawned<(usize, usize)>,
    done: Gate,
    begun: DropCounter,
    finished: DropCounter,
}

impl Raced {
    fn start(grace: Duration) -> (Self, Trigger) {
        let ((trigger, shutdown), (listener, connections)) = (signal(), mpsc::channel(2));
        let (begun, finished) = (DropCounter::new(), DropCounter::new());
        let (server, running) = (serve(connections, shutdown, grace), begun.clone());
        let task = spawn(async move { (server.await, running.alive()) });
        (
            Self {
                listener,
                task,
                done: Gate::new("the way for requests to end"),
                begun,
                finished,
            },
            trigger,
        )
    }

    fn request(&self) -> Request {
        let (done, begun, finished) = (self.done.wait(), self.begun.clone(), self.finished.clone());
        Box::pin(async move {
            let _running = begun.token();
            done.await;
            finished.token();
        })
    }

    fn client(&self, requests: usize) -> mpsc::Sender<Request> {
        let (client, connection) = mpsc::channel::<Request>(2);
        for _ in 0..requests {
            let _ = client.try_send(self.request());
        }
        let _ = self.listener.try_send(connection);
        client
    }

    /// Waits for `serve`. Gives its result, and how many requests were cut short.
    fn stopped(&mut self) -> (usize, usize) {
        if_stuck(
            "After the signal, `serve` waited with nothing left to wait for. Can a task miss the \
             signal, or `serve` the end of a task, if it comes just after a look?",
        );
        let ending = finish(&mut Task::new("main", &mut self.task));
        let Ok((aborted, running)) = ending else {
            probe::fail!("`serve` panicked. Does it unwrap the result of a task, or of a `send`?")
        };
        require!(
            running == 0,
            "`serve` returned while a request was still alive on another thread. Is a task on \
             record from before its spawn until after its request has been dropped?"
        );
        (aborted, self.begun.made() - self.finished.made())
    }

    fn require_a_clean_stop(&mut self, clients: &[mpsc::Sender<Request>]) {
        let (ending, begun) = (self.stopped(), self.begun.made());
        require!(
            ending == (0, 0),
            "Every request could end well within `grace`, and yet one was cut short or counted as \
             aborted. Does `serve` wait for a task that has only just started? Can a request \
             begin on a connection that it has just taken for idle?"
        );
        // A connection that was sent as the listener closed stays in it until its sender goes.
        self.listener = mpsc::channel(1).0;
        settled(|| ());
        require!(
            self.begun.made() == begun && clients.iter().all(mpsc::Sender::is_closed),
            "A connection outlived `serve`. Can a task that is just starting miss the signal?"
        );
    }
}

#[check(points = 1, seconds = 10)]
fn the_signal_may_come_as_a_connection_starts() {
    scene::explore(Tasks::ApartFromParent, || {
        let (mut server, trigger) = settled(|| Raced::start(LONG));
        server.done.open();
        let connect = || race::calmly(|| server.client(1));
        let (client, ()) = scene::two(("connect", connect), ("fire", || trigger.fire()));
        server.require_a_clean_stop(&[client]);
    });
    // An idle connection gets a request, which lasts until `serve` has acted on the signal.
    scene::explore(Tasks::ApartFromParent, || {
        let (mut server, trigger) = settled(|| Raced::start(LONG));
        let (client, request) = settled(|| (server.client(0), server.request()));
        let send = || race::calmly(|| drop(client.try_send(request)));
        scene::two(("send a request", send), ("fire", || trigger.fire()));
        let _ = until_asleep();
        settled(|| server.done.open());
        server.require_a_clean_stop(&[client]);
    });
}

#[check(points = 1, seconds = 10)]
fn the_last_requests_may_end_at_once() {
    // The only one ends as the drain begins.
    scene::explore(Tasks::ApartFromParent, || {
        let (mut server, trigger) = settled(|| Raced::start(LONG));
        let client = settled(|| server.client(1));
        scene::two(("fire", || trigger.fire()), ("end the request", || server.done.open()));
        server.require_a_clean_stop(&[client]);
    });
    scene::explore(Tasks::OnWorkers, || {
        let (mut server, trigger) = settled(|| Raced::start(LONG));
        let clients = settled(|| [server.client(1), server.client(1)]);
        settled(|| trigger.fire());
        server.done.open();
        server.require_a_clean_stop(&clients);
    });
}

#[check(points = 1, stage = 4)]
async fn there_is_one_deadline_and_it_counts_from_the_signal() {
    let (mut server, trigger) = Server::start();
    pause(GRACE * 5).await;
    let _clients = [600, 1_200, 1_800].map(|time| server.client(&[("work", time)]));
    until_idle().await;
    note("fire the signal");
    trigger.fire();
    require_eq!(
        server.stopped().await,
        (2, GRACE),
        "There is one deadline for all, `grace` after the signal. It does not start with the \
         server, or again for each task. Is there one `timeout` round the whole drain? These are \
         (aborted, milliseconds)."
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
        note("fire the signal");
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
    require_eq!(
        aborted,
        CROWD,
        "`serve` must count every request that it aborts. Does it take the length of the set at \
         the deadline?"
    );
}

#[check(points = 1)]
async fn dropping_the_server_aborts_its_connections() {
    let (server, _trigger) = Server::start();
    let clients = busy_and_idle_clients(&server).await;
    require!(
        all_end_with(server, &clients).await,
        "`serve` was dropped, and a connection outlived the server. Does `serve` own its tasks? \
         Dropping a `JoinSet` aborts them, and dropping a `JoinHandle` only detaches its task."
    );

    let (server, trigger) = Server::start();
    let clients = busy_and_idle_clients(&server).await;
    note("fire the signal");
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
    require!(
        server.running.alive() == 1,
        "A request was sent, and never began. Does the connection get a task, which awaits it?"
    );
    clients
}

/// Drops `serve`, and tells whether every request and connection went with it.
async fn all_end_with(server: Server, clients: &[mpsc::Sender<Request>]) -> bool {
    note("drop `serve`");
    server.task.abort();
    until_idle().await;
    server.running.alive() == 0 && clients.iter().all(mpsc::Sender::is_closed)
}

#[check(points = 1, seconds = 10)]
fn an_abort_may_meet_a_running_task() {
    // The deadline comes as the request ends.
    scene::explore(Tasks::ApartFromParent, || {
        let (mut server, trigger) = settled(|| Raced::start(ms(2)));
        let _client = settled(|| server.client(1));
        settled(|| trigger.fire());
        std::thread::sleep(ms(2));
        server.done.open();
        let (aborted, cut_short) = server.stopped();
        require!(
            (cut_short..=1).contains(&aborted),
            "The deadline came as the only request ended, and `serve` returned a wrong number. It \
             must be 1 if the request was cut short, and never more. Can a task be counted twice, \
             or be aborted after the count?",
            "it returned {aborted}"
        );
    });
    // `serve` is dropped as it starts a task.
    scene::explore(Tasks::ApartFromParent, || {
        let (server, _trigger) = settled(|| Raced::start(LONG));
        let connect = || race::calmly(|| server.client(1));
        let (client, ()) = race::two(("connect", connect), ("drop serve", || server.task.abort()));
        drop(server.listener);
        if_stuck(
            "`serve` was dropped, and a connection lived on. Can a task that is just starting \
             miss that?",
        );
        finish(&mut Task::new("client", client.closed()));
    });
}
