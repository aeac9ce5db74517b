//! Provokes each of the gateway's three faults. The clock is paused.
//!
//! Try a device that is faster than the tick. Does the starter's first fault still show?

use std::time::Duration;

use cancel_safety::{FrameReader, Journal, collect_for, record};
use tokio::io::{AsyncWriteExt, DuplexStream, duplex};
use tokio::time::{Instant, sleep, timeout};

const SECOND: Duration = Duration::from_secs(1);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    println!("A frame comes in two pieces, and a tick wins in between");
    let mut reader = FrameReader::new(device(vec![b"\x00\x05", b"hello"]));
    let frame = loop {
        tokio::select! {
            frame = probe::traced("next_frame", reader.next_frame()) => break frame,
            () = sleep(SECOND * 3 / 4) => println!("    tick"),
        }
    };
    println!("    {:?}", frame.map(|frame| frame.map(String::from_utf8)));

    println!("A frame comes each second, and the window is 2.5 s");
    let mut reader = FrameReader::new(device(vec![b"\x00\x01x"; 5]));
    let start = Instant::now();
    let frames = collect_for(&mut reader, SECOND * 5 / 2).await;
    println!("    {:?} frames after {:?}", frames.map(|frames| frames.len()), start.elapsed());

    println!("The journal is locked for 2 s, and the patience is 1 s");
    let journal = Journal::default();
    let guard = journal.lock().await;
    let holder = async {
        sleep(SECOND * 2).await;
        drop(guard);
    };
    match tokio::join!(holder, timeout(SECOND * 60, record(&journal, "hello", SECOND))) {
        ((), Ok(())) => println!("    it holds {:?}", journal.lock().await),
        ((), Err(_)) => println!("    `record` still waits after a minute"),
    }
}

/// Sends a piece each second, and then hangs up.
fn device(pieces: Vec<&'static [u8]>) -> DuplexStream {
    let (mut device, gateway) = duplex(64);
    tokio::spawn(async move {
        for piece in pieces {
            sleep(SECOND).await;
            if device.write_all(piece).await.is_err() {
                break;
            }
        }
    });
    gateway
}
