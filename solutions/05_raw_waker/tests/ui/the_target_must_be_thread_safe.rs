//@ stage: 1
//@ diagnosis: Any thread may call or drop a `Waker`, so `waker` must refuse a target that is
//@ diagnosis: not both `Send` and `Sync`. Add those, `'static`, and no others.
#![allow(dead_code, unused_imports)]

use std::cell::Cell;
use std::sync::{Arc, MutexGuard};

use raw_waker::{Notify, waker};

struct NotSync(Cell<u8>);
struct NotSend(MutexGuard<'static, u8>);

// Each misuse shares a line with its `impl`, since the bounds may be on the trait.
fn misuse(shared: Arc<NotSync>, moved: Arc<NotSend>) {
    impl Notify for NotSync { fn notify(&self) {} } let _ = waker(shared); //~ E0277
    impl Notify for NotSend { fn notify(&self) {} } let _ = waker(moved); //~ E0277
}

fn main() {}

#[cfg(feature = "reference")]
extern crate raw_waker_solution as raw_waker;
