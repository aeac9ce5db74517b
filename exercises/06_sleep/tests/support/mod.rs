//! What the visible and hidden checks share.

use std::time::Duration;

use probe::{Task, note};
use sleep::{busy_sleep, sleep};

pub const READY_EARLY: &str = "`Sleep` was ready before its deadline. Does every poll look at the \
    clock?";
pub const HOUR: Duration = Duration::from_secs(3600);

pub const POLL_WAITS: &str = "A call to `poll` did not return. Does it sleep, or does the timer \
                              thread hold the lock while it sleeps?";

pub fn both(duration: Duration) -> [Task<'static, ()>; 2] {
    note(format!("make a sleep of {duration:?} of each kind"));
    [Task::new("busy_sleep", busy_sleep(duration)), Task::new("sleep", sleep(duration))]
}
