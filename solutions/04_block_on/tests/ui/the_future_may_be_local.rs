//@ stage: 1
//@ guard
//@ points: 2
//@ diagnosis: `block_on` must take a future that borrows, and is neither `Send` nor `Unpin`.
//@ diagnosis: Keep the starter's signature, and pin the future with `pin!`.

use std::rc::Rc;

fn main() {
    let mut shared = Rc::new(1);
    let borrowed = &mut shared;
    let _call = move || block_on::block_on(async move { borrowed });
}

#[cfg(feature = "reference")]
extern crate block_on_solution as block_on;
