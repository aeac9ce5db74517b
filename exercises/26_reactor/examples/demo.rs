//! Echoes on your reactor, for a client that pauses between words. With a port as its
//! argument, it echoes for you instead.
//!
//! Try a buffer of two bytes. Does each read need a wake of its own?

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{self, Ipv4Addr, SocketAddr};
use std::thread;
use std::time::Duration;

use mio::net::{TcpListener, TcpStream};
use probe::{Task, acting_as, block_on};
use reactor::{Async, Reactor};

fn main() -> Result<(), Box<dyn Error>> {
    let port = std::env::args().nth(1).map(|port| port.parse::<u16>()).transpose();
    let port = port.map_err(|_| "the argument must be a port, from 0 to 65535")?;
    let listener = match port {
        Some(port) => net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?,
        None => probe::net::listen(),
    };
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;

    let mut reactor = Reactor::new()?;
    let handle = reactor.handle();
    let listener = handle.register(TcpListener::from_std(listener))?;
    thread::spawn(move || {
        loop {
            acting_as("reactor", || reactor.turn(None)).expect("the reactor can wait");
        }
    });

    if port.is_some() {
        println!("Listening. Try: nc 127.0.0.1 {}", address.port());
        loop {
            let socket = handle.register(block_on(listener.accept())?)?;
            println!("the client has left: {:?}", block_on(echo(socket)));
        }
    }
    thread::spawn(move || client(address).expect("the server echoes"));
    let socket = handle.register(Task::new("accept", listener.accept()).finish()?)?;
    let mut task = Task::new("echo", echo(socket));
    task.finish()?;
    println!("the client has left, after {} polls of the task", task.polls());
    Ok(())
}

async fn echo(socket: Async<TcpStream>) -> io::Result<()> {
    let mut buffer = [0; 1024];
    loop {
        let count = socket.read(&mut buffer).await?;
        if count == 0 {
            return Ok(());
        }
        let mut rest = &buffer[..count];
        println!("read {:?}", String::from_utf8_lossy(rest));
        while !rest.is_empty() {
            rest = &rest[socket.write(rest).await?..];
        }
    }
}

fn client(address: SocketAddr) -> io::Result<()> {
    let pause = || thread::sleep(Duration::from_millis(100));
    let mut socket = probe::net::connect(address);
    for word in ["one", "two", "three"] {
        pause();
        socket.write_all(word.as_bytes())?;
        socket.read_exact(&mut vec![0; word.len()])?;
    }
    pause();
    Ok(())
}
