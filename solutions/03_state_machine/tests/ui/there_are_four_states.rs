//@ stage: 3
//@ guard
//@ diagnosis: Keep the starter's four variants and their fields. They hold all that the
//@ diagnosis: `async fn` needs, so there is no place for a boxed future.
#![allow(dead_code)]

use state_machine::{Fetch, Site};

fn take_apart<S: Site>(state: Fetch<S>) -> Option<S> {
    match state {
        Fetch::Start { site } => Some(site),
        Fetch::LookingUp { lookup: _, site } => Some(site),
        Fetch::Downloading { download: _, address: _, site } => Some(site),
        Fetch::Done => None,
    }
}

fn main() {}

#[cfg(feature = "reference")]
extern crate state_machine_solution as state_machine;
