//@ stage: 2
//@ guard
//@ diagnosis: `countdown_fn` must be made with `poll_fn`. Keep the starter's return type.

fn main() {
    let _call = || -> std::future::PollFn<_> { countdown::countdown_fn(3) };
}

#[cfg(feature = "reference")]
extern crate countdown_solution as countdown;
