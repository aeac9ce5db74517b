//! Makes breakfast on one thread, with two jobs under way at once.
//!
//! Try `thread::sleep` in place of the egg's `wait`. What becomes of the toast?

use std::thread;
use std::time::{Duration, Instant};

use probe::{Gate, traced};
use two_tasks::run_two;

fn main() {
    let start = Instant::now();
    let say = |news: &str| println!("{:>4} ms  {news}", start.elapsed().as_millis());

    let egg = async {
        say("the egg goes in");
        wait(200).await;
        say("the egg is done");
    };
    let toast = async {
        for _ in 0..2 {
            say("    a slice goes in");
            wait(80).await;
            say("    the slice is done");
        }
    };
    run_two(traced("egg", egg), traced("toast", toast));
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
