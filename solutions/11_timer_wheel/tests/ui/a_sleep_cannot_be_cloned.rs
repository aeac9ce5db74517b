//@ stage: 4
//@ guard
//@ diagnosis: Two copies of a `Sleep` would share one timer, and dropping either would cancel both.
//@ diagnosis: `Sleep` must not be `Clone`.

fn cloneable<T: Clone>() {}

fn main() {
    cloneable::<timer_wheel::Sleep<'_>>(); //~ E0277
}

#[cfg(feature = "reference")]
extern crate timer_wheel_solution as timer_wheel;
