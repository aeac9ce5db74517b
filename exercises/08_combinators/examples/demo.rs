//! Gives a quick fetch and a slow one to each of your combinators.
//!
//! Try a `timeout` of 150 ms round the `join`. Which fetch is cancelled?

use std::thread;
use std::time::Duration;

use combinators::{join, select, timeout};
use probe::{Gate, block_on, traced};

fn main() {
    println!("join");
    let both = block_on(join(fetch("quick", 100), fetch("slow", 200)));
    println!("  gives {both:?}");

    println!("select");
    let first = block_on(select(fetch("slow", 200), fetch("quick", 100)));
    println!("  gives {first:?}");

    println!("timeout of 50 ms");
    let in_time = block_on(timeout(wait(50), fetch("slow", 200)));
    println!("  gives {in_time:?}");
}

fn fetch(name: &'static str, millis: u64) -> impl Future<Output = &'static str> {
    traced(name, async move {
        let _socket = Socket(name);
        wait(millis).await;
        println!("  {name} finishes");
        name
    })
}

struct Socket(&'static str);

impl Drop for Socket {
    fn drop(&mut self) {
        println!("  {} closes its socket", self.0);
    }
}

/// Is ready `millis` after its first poll. Another thread does the waiting.
async fn wait(millis: u64) {
    let timer = Gate::new("timer");
    let rung = timer.wait();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(millis));
        timer.open();
    });
    rung.await;
}
