//@ stage: 4
//@ guard
//@ diagnosis: A name may be borrowed from a local `String`, so do not ask for `&'static str`.
//@ diagnosis: A task that needs the name for longer must own a copy.

use std::time::Duration;

use tokio::task::JoinHandle;

async fn caller(name: String) -> JoinHandle<String> {
    let jobs = [(name.as_str(), Duration::ZERO); 3];
    let _: [String; 3] = join_timing::in_turn(jobs).await;
    let _: [String; 3] = join_timing::together(jobs).await;
    join_timing::in_background(&name, Duration::ZERO)
}

fn main() {
    drop(caller(String::new()));
}

#[cfg(feature = "reference")]
extern crate join_timing_solution as join_timing;
