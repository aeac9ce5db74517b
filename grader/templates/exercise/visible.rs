use probe::{Task, check, require};

use @CRATE@::give_way;

#[check(points = 10)]
fn finishes_at_the_second_poll() {
    let mut task = Task::new("give_way", give_way());
    require!(task.poll().is_pending(), "The first poll should return `Pending`.");
    require!(task.poll().is_ready(), "The second poll should return `Ready`.");
}
