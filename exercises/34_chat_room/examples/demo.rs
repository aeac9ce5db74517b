//! One member talks, one reads at once, and one dozes off. The clock is paused.
//!
//! Try a `CAPACITY` of 8.

use std::time::Duration;

use chat_room::Room;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

const CAPACITY: usize = 2;
const SECOND: Duration = Duration::from_secs(1);

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() {
    let (room, start) = (Room::new("tea", CAPACITY, SECOND * 3), Instant::now());
    let mut clients = JoinSet::new();
    let mut join = |name: &'static str, doze: Duration| {
        let ((keyboard, input), (output, mut screen)) = (mpsc::channel(1), mpsc::channel(1));
        let session = room.join(name, input, output);
        let reading = async move {
            sleep(doze).await;
            while let Some(event) = screen.recv().await {
                println!("{} s  {name:>4} sees {event:?}", start.elapsed().as_secs());
            }
        };
        clients.spawn(async { tokio::join!(session, reading) });
        keyboard
    };
    let ann = join("ann", Duration::ZERO);
    // These two only listen.
    drop((join("bob", Duration::ZERO), join("dozy", SECOND * 6)));

    for text in ["one", "two", "three", "four", "five"] {
        sleep(SECOND).await;
        let _ = ann.send(text.into()).await;
    }
    drop((ann, room));
    match tokio::time::timeout(SECOND * 9, clients.join_all()).await {
        Ok(_) => println!("Every session has ended."),
        Err(_) => println!("Nothing more can happen, and a session is still there."),
    }
}
