//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use debugging::{Instrumented, PATIENCE, PRINTING, Sale};
use dump::Dump;
use probe::{Task, check, if_stuck, require, require_eq, yield_times};
use probe_tokio::{ms, on_time, timed};
use tokio::time::sleep;
use tracing::field::Empty;
use tracing::{info, info_span};

use self::support::{is_in_the_order_of, shop};

#[check(points = 2)]
fn the_span_is_current_only_during_a_poll() {
    let dump = Dump::install();
    let work = async {
        info!("before");
        yield_times(1).await;
        info!("after");
        5
    };
    let mut task = Task::new("work", Instrumented::new(info_span!("work"), work));
    let _ = task.poll();
    require_eq!(
        dump.take_events(),
        vec!["work: before".to_owned()],
        "The future did not run inside its span. Is the guard from `enter` bound to `_`, which \
         drops it at once?"
    );
    info!("between");
    require_eq!(
        dump.take_events(),
        vec!["between".to_owned()],
        "The span was still current between polls, while other code ran. Is its guard kept?"
    );
    require_eq!(task.finish(), 5, "`Instrumented` did not give the output of its future.");
    require_eq!(
        dump.take_events(),
        vec!["work: after".to_owned()],
        "The second poll did not run inside the span. Is it entered only once?"
    );
}

#[check]
fn polls_are_counted_in_the_span() {
    let dump = Dump::install();
    let mut task =
        Task::new("work", Instrumented::new(info_span!("work", polls = Empty), yield_times(9)));
    for polls in 1..=3 {
        let _ = task.poll();
        require_eq!(
            dump.open_spans(),
            format!("work polls={polls}\n"),
            "After a poll, the span's field `polls` is not the number of polls so far. Is it \
             recorded each time, with this one counted?"
        );
    }
}

#[check(stage = 2, points = 2)]
async fn a_receipt_is_in_the_span_of_its_order() {
    let dump = Dump::install();
    let (shop, _) = shop(2, 0);
    for who in ["ann", "bob"] {
        shop.order(who).await;
    }
    sleep(PRINTING * 2).await;
    let events = dump.take_events();
    require!(
        ["ann", "bob"].iter().all(|who| is_in_the_order_of(&events, who, "printed")),
        "The event `printed` is not inside the span of its order. A spawned task starts with no \
         span: is its future given one, which is made before the `spawn`?",
        "The events were {events:?}."
    );
}

#[check(stage = 3, points = 2)]
async fn an_empty_shelf_is_no_hang() {
    if_stuck(
        "An order found the shelf empty, and never ended. What does it wait for, and who holds \
         it? How long does a temporary in the head of a `match` live?",
    );
    let (shop, calls) = shop(1, 3000);
    require_eq!(shop.shortfall().await, 0, "A new shop has a shortfall.");
    let sales = [shop.order("ann").await, shop.order("bob").await];
    require_eq!(
        sales,
        [Sale::FromTheShelf, Sale::FromTheSupplier],
        "There was one on the shelf, for the first order."
    );
    calls.require(&["a call to the supplier ends"], "A quick back order must make just that call.");
    require_eq!(shop.shortfall().await, 1, "A back order was not counted in the shortfall.");
}

#[check(points = 3)]
async fn a_slow_supplier_is_no_hang() {
    if_stuck(
        "The supplier was slow, and the order never ended. Who has the phone while the apology \
         waits for it? Is that future still being polled?",
    );
    let (shop, calls) = shop(0, 15_000);
    let (_, took) = timed("order", shop.order("ann")).await;
    calls.require(
        &["a call to the supplier ends", "a call to ann ends"],
        "The supplier took longer than `PATIENCE`, and the shop did not finish that call and then \
         apologise, once. Is the first call cut off?",
    );
    require!(
        on_time(took, PATIENCE + ms(6000)),
        "The order did not take just as long as its two calls. Is the first one begun again?"
    );
}

#[check(points = 2)]
async fn closing_waits_for_the_receipts_and_no_longer() {
    if_stuck(
        "`close` never ended. The clerk works until every sender of its channel is dropped: \
         who still has one?",
    );
    let (shop, _) = shop(9, 0);
    for who in ["ann", "bob", "cy", "di", "ed", "flo"] {
        shop.order(who).await;
    }
    let (mut receipts, took): (Vec<String>, _) = timed("close", shop.close()).await;
    receipts.sort();
    require_eq!(
        receipts.join(" "),
        "ann bob cy di ed flo".to_owned(),
        "`close` did not give the receipts that were still printing. Is the clerk told to stop, \
         where it should run out of senders?"
    );
    require!(
        on_time(took, PRINTING),
        "`close` did not return as the last receipt was filed. Does it wait for a timeout? Does \
         an order wait for its own receipt?"
    );
}
