//! What the visible and hidden checks share.

use std::future::pending;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use futures::future::BoxFuture;
use probe::{Gate, fail, if_stuck, message_of, note, require, require_eq};
use probe_tokio::ms;
use sync_bridge::{BlockingClient, Connection};
use tokio::runtime::{Handle, Id};
use tokio::time::sleep;

pub type Client = BlockingClient<Line>;

/// The far end of a connection. It replies to a line with the same in capitals.
#[derive(Clone)]
pub struct Server {
    /// Opened by the request "hold", which then waits for `release`.
    pub holding: Gate,
    pub release: Gate,
    pub hold_dropped: Gate,
    /// The connection's task answers this with `pong`.
    pub ping: Gate,
    pub pong: Gate,
    pub task_dropped: Gate,
    pub line_dropped: Gate,
}

impl Server {
    pub fn start() -> Self {
        Self {
            holding: Gate::new("the sign that a request is held"),
            release: Gate::new("the way for the held request to end"),
            hold_dropped: Gate::new("the sign that the held request is dropped"),
            ping: Gate::new("the way for the server's ping"),
            pong: Gate::new("the sign that the connection's task answered"),
            task_dropped: Gate::new("the sign that the connection's task is dropped"),
            line_dropped: Gate::new("the sign that the connection is dropped"),
        }
    }

    pub fn connecting(&self) -> BoxFuture<'static, io::Result<Line>> {
        let server = self.clone();
        Box::pin(async move {
            require_a_runtime();
            server.spawn_a_task();
            sleep(ms(1)).await;
            let _alive = OpensOnDrop(server.line_dropped.clone());
            Ok(Line { server, runtime: Handle::current().id(), _alive })
        })
    }

    pub fn client(&self) -> Client {
        connected(self.connecting())
    }

    fn spawn_a_task(&self) {
        let (server, alive) = (self.clone(), OpensOnDrop(self.task_dropped.clone()));
        probe_tokio::spawn(async move {
            let _alive = alive;
            server.ping.wait().await;
            sleep(ms(1)).await;
            server.pong.open();
            pending::<()>().await;
        });
    }
}

pub struct Line {
    server: Server,
    runtime: Id,
    _alive: OpensOnDrop,
}

impl Connection for Line {
    async fn request(&self, line: String) -> io::Result<String> {
        require_a_runtime();
        require!(
            Handle::current().id() == self.runtime,
            "A request ran on another runtime than the one that made its connection. Does each \
             call build its own, or use its caller's? Keep the one from `connect`."
        );
        match line.as_str() {
            "slow" => sleep(ms(1)).await,
            "fail" => return Err(io::ErrorKind::ConnectionReset.into()),
            "panic" => {
                note("the request panics");
                resume_unwind(Box::new("a faulty driver"));
            }
            "hold" => {
                let _alive = OpensOnDrop(self.server.hold_dropped.clone());
                self.server.holding.open();
                self.server.release.wait().await;
            }
            _ => {}
        }
        Ok(line.to_uppercase())
    }
}

struct OpensOnDrop(Gate);

impl Drop for OpensOnDrop {
    fn drop(&mut self) {
        self.0.open();
    }
}

fn require_a_runtime() {
    require!(
        Handle::try_current().is_ok(),
        "A future of the connection was polled outside any tokio runtime. Is it given to the \
         `block_on` of `futures`? That has no timers and no I/O."
    );
    require!(
        catch_unwind(|| drop(sleep(ms(1)))).is_ok(),
        "A future of the connection could not make a timer. Is the runtime built with `enable_all`?"
    );
}

pub fn connected(connecting: BoxFuture<'static, io::Result<Line>>) -> Client {
    match explained(|| Client::connect(connecting)) {
        Ok(client) => client,
        Err(error) => fail!("`connect` failed, though its future had not.", "{error}"),
    }
}

/// A reply, in a form that can be compared.
pub fn outcome(call: impl FnOnce() -> io::Result<String>) -> Result<String, io::ErrorKind> {
    explained(call).map_err(|error| error.kind())
}

#[track_caller]
pub fn require_a_reply(client: &Client, line: &str) {
    require_eq!(
        outcome(|| client.request(line)),
        Ok(line.to_uppercase()),
        "`request` did not give the connection's reply to its own line. Where calls overlap, does \
         each have a channel of its own for its reply?"
    );
}

#[track_caller]
pub fn require_a_stop(server: &Server) {
    if_stuck(
        "The client has gone, and the connection or its task lives on. Is the runtime in a \
         `static`, or forgotten, or on a thread that nothing tells to stop?",
    );
    server.task_dropped.block();
    server.line_dropped.block();
}

/// Makes a call, and names the cause if tokio panics in it.
pub fn explained<T>(call: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = message_of(&*panic);
        require!(
            !text.contains("Cannot start a runtime"),
            "Tokio panicked: \"Cannot start a runtime from within a runtime\". Does the caller's \
             thread run a `block_on`? Spawn the future, and wait on a channel of `std`."
        );
        require!(
            !text.contains("Cannot block the current thread"),
            "Tokio panicked: \"Cannot block the current thread from within a runtime\". Do you use \
             `blocking_recv` or `blocking_send`? A channel of `std` can wait on any thread."
        );
        require!(
            !text.contains("`block_in_place`") && !text.contains("only when running on the multi-thread"),
            "Tokio panicked, since the caller's runtime has a single thread. Do you use \
             `block_in_place`? A library cannot choose its caller's runtime."
        );
        require!(
            !text.contains("Cannot drop a runtime"),
            "Tokio panicked: \"Cannot drop a runtime in a context where blocking is not allowed\". \
             Does a `Runtime` get a plain drop, as a field or at a `?` in `connect`, or a \
             `shutdown_timeout`? Give it an owner whose `Drop` calls `shutdown_background`, as \
             soon as it is built."
        );
        require!(
            !text.contains("there is no reactor running"),
            "Tokio panicked: \"there is no reactor running\". Is `timeout`, `tokio::spawn` or \
             `Handle::current` called on the caller's thread? Each looks for a runtime at the call, \
             so move it into the `async` block."
        );
        resume_unwind(panic)
    })
}
