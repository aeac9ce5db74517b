//! Children that finish when the check says so.

use std::pin::Pin;
use std::task::Poll;

use probe::{Gate, Spied, Spy, Task, require, spy};

pub const READY_TOO_SOON: &str = "The combinator was ready while it still had a child to wait for. \
    Does it take a `Pending` for a result? Does `join` wait for both outputs?";

pub type Child<T> = Spied<Pin<Box<dyn Future<Output = T> + Send>>>;

/// The check's hold on a child that it has given away.
pub struct Remote {
    pub gate: Gate,
    pub spy: Spy,
}

/// A future that gives `output` once its gate is open.
pub fn child<T: Send + 'static>(name: &str, output: T) -> (Child<T>, Remote) {
    let gate = Gate::new(&format!("the way for `{name}` to finish"));
    let wait = gate.wait();
    let future: Pin<Box<dyn Future<Output = T> + Send>> = Box::pin(async {
        wait.await;
        output
    });
    let (child, spy) = spy(name, future);
    (child, Remote { gate, spy })
}

/// Polls with new wakers, lets one child finish, and polls again in answer to its wake.
#[track_caller]
pub fn release<T>(task: &mut Task<'_, T>, child: &Remote) -> Poll<T> {
    for _ in 0..2 {
        task.replace_waker();
        require!(task.run_until_stalled().is_pending(), READY_TOO_SOON);
    }
    child.gate.open();
    require!(
        task.was_woken(),
        "A child could finish, and the task was not woken. Is that child starved? Before you \
         return `Pending`, poll every unfinished child with this poll's `Context`."
    );
    task.run_until_stalled()
}
