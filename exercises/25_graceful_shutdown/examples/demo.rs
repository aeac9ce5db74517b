//! Stops a server that has an idle client, a busy one and a stuck one. The clock is paused.
//!
//! Try a `GRACE` of one second.

use std::time::Duration;

use graceful_shutdown::{Connection, Request, serve, signal};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};

const GRACE: Duration = Duration::from_secs(5);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let (connect, listener) = mpsc::channel(8);
    let (trigger, shutdown) = signal();
    let deploy = async {
        sleep(Duration::from_secs(1)).await;
        println!("{:?}  the signal", start.elapsed());
        probe::note("the signal");
        trigger.fire();
    };
    let (aborted, ..) = tokio::join!(
        serve(listener, shutdown, GRACE),
        deploy,
        client("idle", None, &connect, start),
        client("busy", Some(Duration::from_secs(3)), &connect, start),
        client("stuck", Some(Duration::from_secs(3600)), &connect, start),
    );
    println!("{:?}  `serve` returns {aborted}", start.elapsed());
}

/// Connects, sends a request that takes `work` if there is any, and waits to be closed.
async fn client(
    name: &'static str,
    work: Option<Duration>,
    connect: &mpsc::Sender<Connection>,
    start: Instant,
) {
    let (requests, connection) = mpsc::channel::<Request>(1);
    let _ = connect.send(connection).await;
    if let Some(work) = work {
        let request = probe::traced(name, async move {
            sleep(work).await;
            println!("{:?}  the {name} client's request is done", start.elapsed());
        });
        let _ = requests.send(Box::pin(request)).await;
    }
    requests.closed().await;
    println!("{:?}  the {name} client is closed", start.elapsed());
}
