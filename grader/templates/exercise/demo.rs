use std::pin::pin;
use std::task::{Context, Waker};

use @CRATE@::give_way;

fn main() {
    let mut future = pin!(give_way());
    let mut context = Context::from_waker(Waker::noop());
    match (1..=10).find(|_| future.as_mut().poll(&mut context).is_ready()) {
        Some(polls) => println!("ready at poll {polls}"),
        None => println!("still pending after 10 polls"),
    }
}
