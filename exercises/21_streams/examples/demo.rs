//! Runs a sensor through your filter, your batches and your uploads. The clock is paused.
//!
//! Try a longer `LINGER`, or a `LIMIT` of 1.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use futures::{StreamExt, stream};
use probe::traced;
use streams::{Reading, batches, changes, upload_all};
use tokio::time::{Instant, sleep, sleep_until};

const LINGER: Duration = Duration::from_millis(100);
const LIMIT: usize = 2;
/// Each reading, with the millisecond at which it comes.
const READINGS: [(u64, Reading); 6] = [(0, 20), (0, 20), (0, 21), (0, 22), (50, 23), (500, 24)];

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let start = Instant::now();
    let say = |news: String| println!("{:>4} ms  {news}", start.elapsed().as_millis());

    let sensor = pin!(stream::iter(READINGS).then(|(millis, reading)| async move {
        sleep_until(start + Duration::from_millis(millis)).await;
        say(format!("read {reading}"));
        reading
    }));
    let upload = |batch: Vec<Reading>| {
        traced(&format!("{batch:?}"), async move {
            say(format!("    upload of {batch:?} begins"));
            sleep(Duration::from_millis(200)).await;
            say(format!("    upload of {batch:?} ends"));
            Ok::<(), Infallible>(())
        })
    };

    let changed = pin!(changes(sensor));
    let batched = pin!(batches(changed, 3, LINGER));
    let Ok(count) = traced("agent", upload_all(batched, LIMIT, upload)).await;
    say(format!("{count} readings are uploaded"));
}
