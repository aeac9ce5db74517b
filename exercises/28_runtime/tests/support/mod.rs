//! The answer's server, on a real listener.

use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::pin::{Pin, pin};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use probe::{Gate, fail, net, note, require, spy};
use runtime::{Handle, Runtime, serve};

pub const SLEEP_EARLY: &str = "A sleep ended before its deadline. Does `sleep` still get the whole \
    duration? If the timers are your own, does each poll look at the clock?";
pub const HOUR: Duration = Duration::from_secs(3600);

pub const RESTLESS: &str = "With nothing to do, the runtime spins or keeps waking on a timer. Is the \
    timeout `None` unless something was woken or a sleep is waiting, and then all of the time \
    until its deadline?";

pub fn new_runtime() -> (Runtime, Handle) {
    let runtime = Runtime::new().expect("a runtime can be made");
    let handle = runtime.handle();
    (runtime, handle)
}

// These three erase their argument's type, so that the answer's generic code, and
// the standard library's, is compiled only once.

pub fn run(runtime: &mut Runtime, future: impl Future<Output = ()>) {
    note("call `block_on`");
    runtime.block_on(pin!(future) as Pin<&mut dyn Future<Output = ()>>);
}

pub fn spawn(handle: &Handle, future: impl Future<Output = ()> + 'static) {
    handle.spawn(Box::pin(future) as Pin<Box<dyn Future<Output = ()>>>);
}

pub fn in_thread(work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    thread::spawn(Box::new(work) as Box<dyn FnOnce() + Send>)
}

/// Spawns a task that awaits `future`, and then opens the gate that this returns.
pub fn spawn_then_open(handle: &Handle, future: impl Future<Output = ()> + 'static) -> Gate {
    spawn_boxed_then_open(handle, Box::pin(future))
}

fn spawn_boxed_then_open(handle: &Handle, future: Pin<Box<dyn Future<Output = ()>>>) -> Gate {
    let done = Gate::new("the gate that says the task is done");
    let opener = done.clone();
    spawn(handle, async move {
        spy("task", future).0.await;
        opener.open();
    });
    done
}

/// A gate that another thread opens once `asleep` has seen the runtime sleep.
pub fn opened_when(asleep: fn() -> bool) -> Gate {
    let gate = Gate::new("the gate that the future waits at");
    let opener = gate.clone();
    in_thread(move || {
        require!(asleep(), RESTLESS);
        opener.open();
    });
    gate
}

async fn never_ending(server: impl Future<Output = io::Result<Infallible>>) {
    let Err(error) = server.await;
    fail!(
        "`serve` returned, though its listener was fine. Does an error of one connection, or an \
         idle limit, end the accept loop?",
        "{error}"
    );
}

pub fn spawn_server(handle: &Handle, idle: Duration) -> SocketAddr {
    let listener = net::listen();
    let address = listener.local_addr().unwrap();
    let server = serve(handle.clone(), listener, idle);
    note("spawn `serve`");
    spawn(handle, never_ending(server));
    address
}

/// Leaves `serve` running on a runtime and a thread of its own.
pub fn start_server(idle: Duration) -> SocketAddr {
    start_server_with_clients(idle, 0).0
}

/// The same, with `count` clients that are all waiting when it starts.
pub fn start_server_with_clients(idle: Duration, count: usize) -> (SocketAddr, Vec<TcpStream>) {
    let listener = net::listen();
    let address = listener.local_addr().unwrap();
    let clients = net::connect_many(address, count);
    note(format!("start `serve`, with {count} clients waiting and idle {idle:?}"));
    in_thread(move || {
        let (mut runtime, handle) = new_runtime();
        run(&mut runtime, never_ending(serve(handle, listener, idle)));
    });
    (address, clients)
}

/// Whether `text` comes back.
pub fn echoes(client: &mut TcpStream, text: &str) -> bool {
    let mut reply = vec![0; text.len()];
    note(format!("a client sends {text:?}, and waits for the echo"));
    let sent = client.write_all(text.as_bytes());
    sent.and_then(|()| client.read_exact(&mut reply)).is_ok() && reply == text.as_bytes()
}
