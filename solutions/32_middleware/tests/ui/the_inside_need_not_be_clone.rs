//@ stage: 2
//@ guard
//@ diagnosis: `Timeout` or `Limit` refuses a service that cannot be cloned. Did you add a bound, in
//@ diagnosis: order to move the service into the future? Call it first, and move only its future in.

use std::future::ready;
use std::time::Duration;

use middleware::{LimitLayer, TimeoutLayer};
use tower::{BoxError, Layer, ServiceExt, service_fn};

pub async fn ask(file: std::fs::File) -> Result<u64, BoxError> {
    let service = service_fn(move |()| ready(file.metadata().map(|metadata| metadata.len())));
    let service = LimitLayer::new(1).layer(service);
    TimeoutLayer::new(Duration::from_secs(1)).layer(service).oneshot(()).await
}

fn main() {}

#[cfg(feature = "reference")]
extern crate middleware_solution as middleware;
