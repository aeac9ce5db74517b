//! The hidden checks: spans that are cut short or interleaved, and orders that meet.

use debugging::{Instrumented, Sale, Shop};
use dump::Dump;
use probe::{Task, check, if_stuck, require, require_eq};
use probe_tokio::scene::{self, Tasks, finish, settled};
use probe_tokio::{ms, timed};
use tracing::{info, info_span};

use crate::visible::support::{is_in_the_order_of, shop};

struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        info!("dropped");
    }
}

#[check]
fn a_cancelled_future_is_dropped_in_its_span() {
    let dump = Dump::install();
    let work = async {
        let _farewell = Farewell;
        std::future::pending::<()>().await;
    };
    let _ = Task::new("work", Instrumented::new(info_span!("work"), work)).poll();
    require_eq!(
        dump.take_events(),
        vec!["work: dropped".to_owned()],
        "A pending future was dropped, and its destructors did not run inside the span. A struct's \
         fields are dropped after its `drop` has returned: does that drop the future itself?"
    );
    require_eq!(
        dump.open_spans(),
        String::new(),
        "The future is gone, and its span is still open."
    );
}

#[check(stage = 2, points = 2)]
async fn an_order_keeps_its_span_to_itself() {
    let dump = Dump::install();
    let (shop, _) = shop(1, 3000);
    // The second has to wait, whether or not its hang has been mended.
    let mut orders = ["ann", "bob"].map(|who| Task::new(who, shop.order(who)));
    let _ = orders.each_mut().map(Task::run_until_stalled);
    info!("elsewhere");
    let events = dump.take_events();
    require!(
        events.contains(&"elsewhere".to_owned()),
        "While an order waited, an event of other code was put in its span. Is a guard from \
         `enter` held across an await?",
        "The events were {events:?}."
    );
    require!(
        is_in_the_order_of(&events, "ann", "sold"),
        "The event `sold` is not inside a span `order` with its customer as `who`.",
        "The events were {events:?}."
    );
}

#[check(stage = 3, points = 2)]
async fn a_back_order_leaves_the_shelf_free() {
    if_stuck(
        "One order waited for the supplier, and `shortfall` never ended. Is the shelf held across the call?",
    );
    let (shop, _) = shop(0, 3000);
    let mut order = Task::new("order", shop.order("ann"));
    let _ = order.run_until_stalled();
    let (_, took) = timed("shortfall", shop.shortfall()).await;
    require!(
        took < ms(10),
        "`shortfall` had to wait for an order. Is the shelf held across the call?"
    );
}

#[check(points = 2, seconds = 10)]
fn two_may_order_the_last_one() {
    scene::explore(Tasks::Together, || {
        let shop = settled(|| Shop::open(1, Box::new(|_| Box::pin(async {}))));
        if_stuck("Two customers ordered the last one at once, and one order never ended.");
        let order = |who| finish(&mut Task::new(who, shop.order(who)));
        let sales = scene::two(("ann", || order("ann")), ("bob", || order("bob")));
        require!(
            sales != (Sale::FromTheShelf, Sale::FromTheShelf),
            "Two customers ordered the last one at once, and both got it. Are the look at the \
             shelf and the taking under one hold of the lock?"
        );
    });
}
