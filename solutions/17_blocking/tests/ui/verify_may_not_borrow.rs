//@ stage: 3
//@ guard
//@ diagnosis: The job goes on if its caller is dropped, so it must not borrow from the caller.
//@ diagnosis: Keep the `'static` bound of `check_password`.
#![allow(unused)]

fn main() {
    let password = String::from("secret");
    let login = blocking::check_password(|| password.is_empty()); //~ E0373 E0597
}

#[cfg(feature = "reference")]
extern crate blocking_solution as blocking;
