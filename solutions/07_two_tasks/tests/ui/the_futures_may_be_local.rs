//@ stage: 1
//@ guard
//@ points: 2
//@ diagnosis: `run_two` must take futures that borrow, and that are neither `Send` nor `Unpin`.
//@ diagnosis: Keep the starter's signature, and pin the futures with `pin!`.

use std::rc::Rc;

struct Plain<'a>(#[allow(dead_code)] &'a Rc<u8>);

fn main() {
    let local = Rc::new(1);
    let _call = || two_tasks::run_two(async { Plain(&local) }, async { (Plain(&local), 2) });
}

#[cfg(feature = "reference")]
extern crate two_tasks_solution as two_tasks;
