//@ stage: 2
//@ guard
//@ points: 2
//@ diagnosis: `Cancellable` is `Unpin` when its future is not, so safe code can move it between polls.
//@ diagnosis: Keep the future inline, and mark its field with `#[pin]`.

fn movable<T: Unpin>() {}

fn main() {
    movable::<pin_projection::Cancellable<std::marker::PhantomPinned>>(); //~ E0277
}

#[cfg(feature = "reference")]
extern crate pin_projection_solution as pin_projection;
