//@ stage: 1
//@ guard
//@ points: 2
//@ diagnosis: `Counted` is `Unpin` when its future is not, so safe code can move it between polls.
//@ diagnosis: Keep the future inline, and remove any `impl Unpin` that does not ask for `F: Unpin`.

fn movable<T: Unpin>() {}

fn main() {
    movable::<pin_projection::Counted<std::marker::PhantomPinned>>(); //~ E0277
}

#[cfg(feature = "reference")]
extern crate pin_projection_solution as pin_projection;
