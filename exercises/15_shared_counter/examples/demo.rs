//! Three tasks add to a counter, while a status page reads it. The clock is paused.
//!
//! Try `assert!(task != 1)` in `fetch`. What is the total then?

use std::sync::{Arc, Mutex};
use std::time::Duration;

use shared_counter::count;
use tokio::time::sleep;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let bytes = Arc::new(Mutex::new(0));
    let status_page = async {
        for _ in 0..3 {
            sleep(Duration::from_millis(250)).await;
            println!("status: {} bytes", bytes.lock().unwrap());
        }
    };
    let (outcome, ()) = tokio::join!(count(Arc::clone(&bytes), 3, 2, fetch), status_page);
    println!("`count` gave {outcome:?}, with {} of 600 bytes", bytes.lock().unwrap());
}

async fn fetch(task: usize) -> u64 {
    sleep(Duration::from_millis(110) * (task as u32 + 1)).await;
    println!("    task {task} fetched 100 bytes");
    100
}
