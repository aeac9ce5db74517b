//! Uses one client from a plain `main`, from two threads, and from async code.
//!
//! Try a longer nap, or a `current_thread` runtime in your client.

use std::time::{Duration, Instant};
use std::{io, thread};

use sync_bridge::{BlockingClient, Connection};
use tokio::time::sleep;

/// Takes 100 ms to reply with the line in capitals.
struct Shouter;

impl Shouter {
    async fn connect() -> io::Result<Self> {
        tokio::spawn(async {
            loop {
                sleep(Duration::from_millis(70)).await;
                println!("    (the connection's task answers a ping)");
            }
        });
        Ok(Self)
    }
}

impl Connection for Shouter {
    async fn request(&self, line: String) -> io::Result<String> {
        sleep(Duration::from_millis(100)).await;
        Ok(line.to_uppercase())
    }
}

fn main() -> io::Result<()> {
    let client = BlockingClient::connect(Shouter::connect())?;
    println!("main gets {}, and takes a nap.", client.request("hello")?);
    thread::sleep(Duration::from_millis(150));

    let start = Instant::now();
    thread::scope(|scope| {
        let client = &client;
        for line in ["cats", "dogs"] {
            scope.spawn(move || println!("A thread gets {:?}.", client.request(line)));
        }
    });
    println!("The two took {} ms.", start.elapsed().as_millis());
    println!(
        "With 10 ms to spare: {:?}.",
        client.request_within("hurry", Duration::from_millis(10))
    );

    tokio::runtime::Builder::new_current_thread().build()?.block_on(async move {
        println!("Async code gets {:?}, and drops the client.", client.request("inside"));
        drop(client);
    });
    println!("No more pings should be answered.");
    thread::sleep(Duration::from_millis(150));
    Ok(())
}
