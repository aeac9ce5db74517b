//! Waits in your `block_on` for another thread, and counts the polls.
//!
//! Try adding `probe::yield_times(3).await` to the future. How many polls then?

use std::thread;
use std::time::{Duration, Instant};

use block_on::block_on;
use probe::Gate;

fn main() {
    // Waiting for a gate is pending until someone opens it.
    let kettle = Gate::new("kettle");
    let boiled = kettle.wait();
    let (tea, spy) = probe::spy("tea", async {
        boiled.await;
        "a cup of tea"
    });

    let start = Instant::now();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(200));
        kettle.open();
    });
    let output = block_on(tea);
    println!("Got {output} after {} ms and {} polls.", start.elapsed().as_millis(), spy.polls());
}
