//@ stage: 3
//@ guard
//@ diagnosis: `Retry` accepts a request that is only `Clone`. That a payment can be copied does not
//@ diagnosis: make it safe to send twice. Is `Repeat` implemented for every `Clone` type?
#![allow(unused)]

use std::future::ready;

use middleware::RetryLayer;
use tower::{Layer, Service, service_fn};

#[derive(Clone)]
struct Payment;

fn serve(_: impl Service<Payment>) {}

fn main() {
    let bank = service_fn(|_: Payment| ready(Ok::<(), ()>(())));
    serve(RetryLayer::new(3).layer(bank)); //~ E0277
}

#[cfg(feature = "reference")]
extern crate middleware_solution as middleware;
