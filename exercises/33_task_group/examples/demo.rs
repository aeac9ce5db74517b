//! Three uploads in a group, of which one fails. The clock is paused.
//!
//! Try a `GRACE` that is shorter than a clean-up.

use std::time::Duration;

use task_group::TaskGroup;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

const GRACE: Duration = Duration::from_secs(5);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let say = move |news: String| println!("{:>2} s  {news}", start.elapsed().as_secs());
    let mut group = TaskGroup::new(&CancellationToken::new(), GRACE);
    for (name, seconds) in [("small", 1), ("corrupt", 3), ("large", 60)] {
        group.spawn(|token| async move {
            if token.run_until_cancelled(sleep(Duration::from_secs(seconds))).await.is_none() {
                say(format!("{name} is cancelled, and deletes its half"));
                sleep(Duration::from_secs(2)).await;
                say(format!("{name} has cleaned up"));
                return Err(format!("{name} was cancelled"));
            }
            say(format!("{name} has been sent"));
            if name == "corrupt" { Err(format!("{name} was refused")) } else { Ok(name) }
        });
    }
    let result = probe::traced("join", group.join()).await;
    say(format!("join gives {result:?}"));
}
