//! Children that do as they are told.

use std::time::Duration;

use futures::future::BoxFuture;
use probe::{Log, note};
use probe_tokio::ms;
use task_group::{Failure, TaskGroup};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

pub const GRACE: Duration = Duration::from_secs(1);

pub type Group = TaskGroup<u32, &'static str>;
pub type Joined = Result<Vec<u32>, Failure<&'static str>>;
pub type Work = BoxFuture<'static, Result<u32, &'static str>>;
/// With one type for all, the answer's `spawn` is compiled only once.
pub type Child = Box<dyn FnOnce(CancellationToken) -> Work>;

pub fn group_of(parent: &CancellationToken, children: Vec<Child>) -> Group {
    let mut group = Group::new(parent, GRACE);
    children.into_iter().for_each(|child| group.spawn(child));
    group
}

pub fn group(children: Vec<Child>) -> Group {
    group_of(&CancellationToken::new(), children)
}

/// Boxed, so that the kit's generic code is compiled for only one future.
#[allow(unused_mut, reason = "whether `join` takes its group by value is a check of its own")]
pub fn join(mut group: Group) -> BoxFuture<'static, Joined> {
    Box::pin(group.join())
}

/// Ignores its token, and gives `result` after `millis`.
pub fn after(millis: u64, result: Result<u32, &'static str>) -> Child {
    Box::new(move |_| {
        Box::pin(async move {
            sleep(ms(millis)).await;
            note(format!("a child gives {result:?}"));
            result
        })
    })
}

/// Waits for its token, cleans up for `millis`, and then fails as a consequence.
pub fn tidy(log: &Log, millis: u64) -> Child {
    let log = log.clone();
    Box::new(move |token| {
        Box::pin(async move {
            token.cancelled().await;
            log.push("a child begins its clean-up");
            sleep(ms(millis)).await;
            log.push("a child ends its clean-up");
            Err("cancelled")
        })
    })
}
