//! Runs four tasks on your executor, and counts the polls of the one that waits.
//!
//! Try 1,000 steps. Does the waiter get more polls?

use std::thread;
use std::time::Duration;

use executor::Executor;
use probe::{Gate, spy, traced, yield_times};

const STEPS: u32 = 3;

fn main() {
    let mut executor = Executor::new();
    let spawner = executor.spawner();

    let door = Gate::new("door");
    let (waiter, seen) = spy("waiter", door.wait());
    let waiter = spawner.spawn(waiter);
    let ping = spawner.spawn(traced("ping", count("ping")));
    let pong = spawner.spawn(traced("pong", count("    pong")));
    let _detached = spawner.spawn(traced("boss", async {
        let outputs = (ping.await.ok(), pong.await.ok(), waiter.await.ok());
        println!("the handles give {outputs:?}");
    }));

    thread::spawn(move || {
        thread::sleep(Duration::from_millis(100));
        println!("another thread opens the door");
        door.open();
    });
    executor.run();
    println!("the waiter was polled {} times", seen.polls());
}

async fn count(name: &str) -> u32 {
    for step in 1..=STEPS {
        println!("{name} {step}");
        yield_times(1).await;
    }
    STEPS
}
