//! A server under test, with clients that send it timed requests.

use graceful_shutdown::{Connection, Request, Trigger, serve, signal};
use probe::{DropCounter, Log, if_stuck, note, require, spy};
use probe_tokio::{Spawned, ms, pause, spawn};
use tokio::sync::mpsc::{self, Sender};
use tokio::time::Instant;

pub const REQUESTED_EARLY: &str = "`requested` was ready before the signal. Does it `.await` its \
    wait? Does the signal start unset, and does the `Trigger` keep the sender alive?";
pub const GRACE: u64 = 1_000;

pub struct Server {
    pub listener: Sender<Connection>,
    /// Gives what `serve` returned, and how many requests were running just then.
    pub task: Spawned<(usize, usize)>,
    /// Has a token for each request that has begun, alive until it is dropped.
    pub running: DropCounter,
    /// The names of the requests that have finished.
    pub finished: Log,
}

impl Server {
    pub fn start() -> (Self, Trigger) {
        let (trigger, shutdown) = signal();
        let (listener, connections) = mpsc::channel(100);
        let running = DropCounter::new();
        let left = running.clone();
        let server = spy("serve", serve(connections, shutdown, ms(GRACE))).0;
        let task = spawn(async move { (server.await, left.alive()) });
        (Self { listener, task, running, finished: Log::new() }, trigger)
    }

    /// Connects, and sends requests that each have a name and take some milliseconds.
    pub fn client(&self, requests: &[(&'static str, u64)]) -> Sender<Request> {
        let (client, connection) = mpsc::channel::<Request>(8);
        for &(name, milliseconds) in requests {
            let (running, finished) = (self.running.clone(), self.finished.clone());
            let request = async move {
                let _token = running.token();
                pause(milliseconds).await;
                finished.push(format!("{name} is done"));
            };
            let _ = client.try_send(Box::pin(spy(name, request).0));
        }
        note(format!("a client connects, with (request, ms): {requests:?}"));
        let _ = self.listener.try_send(connection);
        client
    }

    /// Waits for `serve`. Gives its result, and the milliseconds that the wait took.
    pub async fn stopped(&mut self) -> (usize, u64) {
        if_stuck(
            "`serve` never returned after the signal. Does it hear the signal, and does every \
             task, even one that is idle, busy or not yet polled?",
        );
        let start = Instant::now();
        let ending = (&mut self.task).await;
        require!(
            ending.is_ok(),
            "`serve` panicked. Does it unwrap the result of a task that panicked or was aborted?"
        );
        let (aborted, left) = ending.unwrap();
        note(format!("`serve` returns {aborted}"));
        require!(
            left == 0,
            "`serve` returned with requests still in flight. Does it keep track of the tasks and \
             wait for them, also after an abort?",
            "{left} were still alive"
        );
        (aborted, start.elapsed().as_millis() as u64)
    }
}
