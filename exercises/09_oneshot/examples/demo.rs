//! The three ways for a channel to end.
//!
//! Try a `panic!` in the first thread, in place of its `send`.

use std::thread;
use std::time::Duration;

use oneshot::{Receiver, channel};
use probe::{block_on, note};

const MOMENT: Duration = Duration::from_millis(100);

fn main() {
    let (sender, receiver) = channel::<u32>();
    thread::spawn(move || {
        thread::sleep(MOMENT);
        note("send 42");
        let _ = sender.send(42);
    });
    println!("The sender sends:   the receiver gives {}", receive(receiver));

    let (sender, receiver) = channel::<u32>();
    thread::spawn(move || {
        thread::sleep(MOMENT);
        note("drop the sender");
        drop(sender);
    });
    println!("The sender goes:    the receiver gives {}", receive(receiver));

    let (sender, receiver) = channel::<u32>();
    drop(receiver);
    println!("The receiver goes:  `send` gives {:?}", sender.send(42));
}

fn receive(receiver: Receiver<u32>) -> String {
    match block_on(receiver) {
        Ok(number) => format!("Ok({number})"),
        Err(_) => "Err(Closed)".into(),
    }
}
