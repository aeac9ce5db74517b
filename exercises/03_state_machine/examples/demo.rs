//! Polls your state machine to its end, and prints the state that each poll leaves.
//!
//! Try a lookup that is ready at once, or one that gives `None`.

use std::future::poll_fn;
use std::pin::Pin;

use probe::{traced, yield_times};
use state_machine::{Address, Fetch, Site, fetch};

type Child<T> = Pin<Box<dyn Future<Output = T>>>;

struct Example;

impl Site for Example {
    type Lookup = Child<Option<Address>>;
    type Download = Child<String>;

    fn look_up(&self) -> Self::Lookup {
        Box::pin(traced("lookup", async {
            yield_times(2).await;
            Some(7)
        }))
    }

    fn download(&self, address: Address) -> Self::Download {
        Box::pin(traced("download", async move {
            yield_times(2).await;
            format!("the page at {address}")
        }))
    }
}

fn main() {
    let mut future = fetch(Example);
    println!("The whole future is {} bytes, in any state.", size_of_val(&future));
    println!("after the call: {}", state(&future));
    let mut polls = 0;
    let output = probe::block_on(poll_fn(|context| {
        let poll = Pin::new(&mut future).poll(context);
        polls += 1;
        println!("after poll {polls}:   {}", state(&future));
        poll
    }));
    println!("It gave {output:?}");
}

fn state(future: &Fetch<Example>) -> &'static str {
    match future {
        Fetch::Start { .. } => "Start",
        Fetch::LookingUp { .. } => "LookingUp",
        Fetch::Downloading { .. } => "Downloading",
        Fetch::Done => "Done",
    }
}
