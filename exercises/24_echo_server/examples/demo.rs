//! Runs your server on loopback, with three clients of its own. With a port as its
//! argument, it serves you instead.
//!
//! Try a `LIMIT` of 3. How long does the client that talks wait then?

use std::error::Error;
use std::io;
use std::net::{self, Ipv4Addr, SocketAddr};
use std::time::Duration;

use echo_server::serve;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;

const LIMIT: usize = 2;
const PATIENCE: Duration = Duration::from_millis(300);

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
        println!("Listening. Try: nc 127.0.0.1 {}", address.port());
        match serve(listener, 1_000, Duration::from_secs(60)).await {}
    }

    tokio::select! {
        never = probe::traced("serve", serve(listener, LIMIT, PATIENCE)) => match never {},
        result = tokio::time::timeout(PATIENCE * 5, clients(address)) => match result {
            Ok(result) => Ok(result?),
            Err(_) => Err("the clients are still waiting for the server".into()),
        },
    }
}

async fn clients(address: SocketAddr) -> io::Result<()> {
    let start = Instant::now();
    let say = |news: &str| println!("{:>4} ms  {news}", start.elapsed().as_millis());

    let silent = [connect(address)?, connect(address)?];
    say("two clients connect, and say nothing");
    let mut talker = connect(address)?;
    talker.write_all(b"hello").await?;
    say("a third says \"hello\"");

    let mut reply = [0; 5];
    talker.read_exact(&mut reply).await?;
    say(&format!("the third hears {:?}", String::from_utf8_lossy(&reply)));
    for mut client in silent {
        client.read_to_end(&mut Vec::new()).await?;
        say("a silent client finds that it was hung up on");
    }
    Ok(())
}

fn connect(address: SocketAddr) -> io::Result<TcpStream> {
    let socket = probe::net::connect(address);
    socket.set_nonblocking(true)?;
    TcpStream::from_std(socket)
}
