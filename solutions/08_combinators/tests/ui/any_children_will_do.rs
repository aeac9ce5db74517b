//@ stage: 3
//@ guard
//@ diagnosis: Children may borrow, and need not be `Send` or `Unpin`. If they are `Send`, the
//@ diagnosis: combinator must be too. Keep the starter's bounds, and pin with `pin!`.
#![allow(dead_code)]

use combinators::{join, select, timeout};

async fn local(shared: &mut std::rc::Rc<u8>, other: &mut std::rc::Rc<u8>) {
    let _ = join(async { &mut *shared }, async { &mut *other }).await;
    let _ = select(async { &mut *shared }, async { &mut *other }).await;
    let _ = timeout(async { *shared = 1.into() }, async { &mut *other }).await;
}

fn sendable() -> impl Send {
    (join(async {}, async {}), select(async {}, async {}), timeout(async {}, async {}))
}

fn main() {}

#[cfg(feature = "reference")]
extern crate combinators_solution as combinators;
