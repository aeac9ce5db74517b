//! Runs your server on loopback, with a client of its own. With a port as its argument,
//! it serves you instead, until Ctrl-C.
//!
//! Try a request that is malformed.

use std::error::Error;
use std::net::{self, Ipv4Addr, SocketAddr};
use std::time::Duration;

use key_value_server::serve;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;

/// Each is sent by itself, a moment after the last.
const PIECES: [&str; 4] = [
    "*3\r\n$3\r\nSET\r\n$1\r\nn",
    "\r\n$2\r\n41\r\n",
    "INCR n\r\nSET brief 1 PX 50\r\nGET brief\r\n",
    "GET brief\r\n",
];
const MOMENT: Duration = Duration::from_millis(100);

// One thread, as Redis has. More only pay where there are cores that the clients leave free.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let port = std::env::args().nth(1).map(|port| port.parse::<u16>()).transpose();
    let port = port.map_err(|_| "the argument must be a port, from 0 to 65535")?;
    let listener = match port {
        Some(port) => net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?,
        None => probe::net::listen(),
    };
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let address = listener.local_addr()?;
    if port.is_some() {
        println!("Listening. Try: redis-cli -p {}", address.port());
        serve(listener, async { tokio::signal::ctrl_c().await.unwrap_or_default() }).await;
        println!("Stopped.");
        return Ok(());
    }

    let client = async move { talk(address).await.unwrap_or_else(|error| println!("{error}")) };
    timeout(MOMENT * 20, serve(listener, client)).await.map_err(|_| "the server did not stop")?;
    Ok(())
}

async fn talk(address: SocketAddr) -> io::Result<()> {
    let socket = probe::net::connect(address);
    socket.set_nonblocking(true)?;
    let mut socket = TcpStream::from_std(socket)?;
    for piece in PIECES {
        probe::note(format!("send {piece:?}"));
        socket.write_all(piece.as_bytes()).await?;
        let mut replies = Vec::new();
        let _ = timeout(MOMENT, socket.read_to_end(&mut replies)).await;
        println!("sent {piece:?}\n got {:?}", String::from_utf8_lossy(&replies));
    }
    Ok(())
}
