//! What the visible and hidden checks share.

use std::panic::resume_unwind;
use std::sync::Arc;

use cancellation::Office;
use futures::future::BoxFuture;
use probe::{Log, Spy, note, spy};
use probe_tokio::ms;
use tokio::time::sleep;

#[derive(Clone, Copy, PartialEq)]
pub enum Customer {
    Accepts,
    Refuses,
    Panics,
}

/// An office that logs each call. Its two async steps take 10 ms each.
pub fn office(customer: Customer) -> (Arc<dyn Office>, Log) {
    let log = Log::new();
    (Arc::new(Logged(log.clone(), customer)), log)
}

struct Logged(Log, Customer);

impl Office for Logged {
    fn hold(&self) -> u32 {
        self.0.push("hold 12");
        12
    }

    fn quote(&self, seat: u32) -> BoxFuture<'static, u64> {
        self.0.push(format!("quote {seat}"));
        Box::pin(async {
            sleep(ms(10)).await;
            50
        })
    }

    fn accepts(&self, price: u64) -> BoxFuture<'static, bool> {
        self.0.push(format!("offer {price}"));
        let customer = self.1;
        Box::pin(async move {
            sleep(ms(10)).await;
            if customer == Customer::Panics {
                note("`accepts` panics");
                resume_unwind(Box::new("the payment form crashed"));
            }
            note(if customer == Customer::Accepts {
                "the customer accepts"
            } else {
                "the customer refuses"
            });
            customer == Customer::Accepts
        })
    }

    fn sell(&self, seat: u32) {
        self.0.push(format!("sell {seat}"));
    }

    fn release(&self, seat: u32) {
        self.0.push(format!("release {seat}"));
    }
}

/// A job that never ends by itself.
pub fn endless() -> (BoxFuture<'static, ()>, Spy) {
    let (job, seen) = spy("job", std::future::pending());
    (Box::pin(job), seen)
}

/// Lets every task run, and lets an aborted one be dropped.
pub async fn settle() {
    sleep(ms(1)).await;
}
