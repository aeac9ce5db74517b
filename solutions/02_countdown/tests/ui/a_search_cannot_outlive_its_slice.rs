//@ stage: 3
//@ guard
//@ diagnosis: `Position` must borrow the slice, not copy it, so the slice cannot be dropped
//@ diagnosis: while the future is alive.

fn main() {
    let numbers = vec![1, 2, 3];
    let search = countdown::position(&numbers, &2);
    drop(numbers); //~ E0505
    drop(search);
}

#[cfg(feature = "reference")]
extern crate countdown_solution as countdown;
