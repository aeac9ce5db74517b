//! Gives a quick fetch and a slow one to each of your combinators.
//!
//! Try a `timeout` of 150 ms round the `join`. Which fetch is cancelled?

use std::thread;
use std::time::Duration;

use combinators::{Either, join, select, timeout};
use probe::{Gate, block_on, traced};

fn main() {
    println!("join");
    let both = block_on(join(fetch("quick", 100), fetch("slow", 200)));
    println!("  gives {both:?}");

    println!("select");
    match block_on(select(fetch("slow", 200), fetch("quick", 100))) {
        Either::Left(name) => println!("  gives Left({name:?})"),
        Either::Right(name) => println!("  gives Right({name:?})"),
    }

    println!("timeout of 50 ms");
    match block_on(timeout(wait(50), fetch("slow", 200))) {
        Ok(name) => println!("  gives Ok({name:?})"),
        Err(_) => println!("  gives Err(Elapsed)"),
    }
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
        probe::acting_as("timer", || timer.open());
    });
    rung.await;
}
