use probe::{Task, check, require};

use @CRATE@::give_way;

#[check(points = 10)]
fn asks_to_be_polled_again() {
    let mut task = Task::new("give_way", give_way());
    require!(task.poll().is_pending(), "The first poll should return `Pending`.");
    require!(task.was_woken(), "It returned `Pending`, and nothing will wake it.");
}
