//! Runs your server on your runtime, beside a ticker and two clients of its own. With a
//! port as its argument, it serves you instead.
//!
//! Try it before and after you give each connection a budget. How late are the ticks?

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener};
use std::pin::pin;
use std::thread;
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use futures::future::{Either, select};
use runtime::{Handle, Runtime, serve};

const TICK: Duration = Duration::from_millis(100);
const IDLE: Duration = Duration::from_millis(250);
const FLOOD: Duration = Duration::from_millis(600);

fn main() -> Result<(), Box<dyn Error>> {
    let port = std::env::args().nth(1).map(|port| port.parse::<u16>()).transpose();
    let port = port.map_err(|_| "the argument must be a port, from 0 to 65535")?;
    let listener = match port {
        Some(port) => TcpListener::bind((Ipv4Addr::LOCALHOST, port))?,
        None => probe::net::listen(),
    };
    let address = listener.local_addr()?;
    let mut runtime = Runtime::new()?;
    let handle = runtime.handle();
    if port.is_some() {
        println!("Listening. Try: nc 127.0.0.1 {}, and then say nothing for 10 s.", address.port());
        match runtime.block_on(serve(handle, listener, Duration::from_secs(10)))? {}
    }

    let server = serve(handle.clone(), listener, IDLE);
    handle.spawn(async { println!("the server has stopped: {:?}", server.await) });
    handle.spawn(probe::traced("ticker", ticker(handle.clone())));
    let (done, clients) = oneshot::channel();
    thread::spawn(move || done.send(quiet_client(address).and_then(|()| bulk_client(address))));
    match runtime.block_on(select(clients, pin!(handle.sleep(FLOOD * 10)))) {
        Either::Left((result, _)) => Ok(result??),
        Either::Right(_) => Err("the clients are still waiting for the server".into()),
    }
}

async fn ticker(handle: Handle) {
    loop {
        let due = Instant::now() + TICK;
        handle.sleep(TICK).await;
        println!("    tick, {} ms late", due.elapsed().as_millis());
    }
}

fn quiet_client(address: SocketAddr) -> io::Result<()> {
    let mut socket = probe::net::connect(address);
    socket.write_all(b"hello")?;
    let mut reply = String::new();
    socket.read_to_string(&mut reply)?;
    println!("a quiet client heard {reply:?}, and was then hung up on");
    Ok(())
}

fn bulk_client(address: SocketAddr) -> io::Result<()> {
    println!("a bulk client begins");
    let mut socket = probe::net::connect(address);
    let mut incoming = socket.try_clone()?;
    let reader = thread::spawn(move || io::copy(&mut incoming, &mut io::sink()));
    let (start, block) = (Instant::now(), vec![0; 1 << 20]);
    while start.elapsed() < FLOOD {
        socket.write_all(&block)?;
    }
    socket.shutdown(Shutdown::Write)?;
    let echoed = reader.join().expect("the reader does not panic")?;
    println!("the bulk client got {} MiB back", echoed >> 20);
    Ok(())
}
