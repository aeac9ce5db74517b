//! A chat room. The lesson is in `README.md`.

use std::time::Duration;

use tokio::sync::mpsc;

/// What a member's client is told.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Said {
        from: String,
        text: String,
    },
    /// The client was too slow, and this many of the room's messages were skipped.
    Missed(u64),
    Topic(String),
    Ping,
}

pub struct Room {
    // Add what its members share.
}

impl Room {
    /// A room that keeps `capacity` messages for a slow member, and pings every `heartbeat`.
    pub fn new(topic: &str, capacity: usize, heartbeat: Duration) -> Self {
        todo!("a room on {topic} for {capacity} messages, with a ping every {heartbeat:?}")
    }

    pub fn set_topic(&self, topic: &str) {
        todo!("tell the members of {topic}")
    }

    /// Adds a member, and gives their session: a future that passes what comes from `input`
    /// to the others, and tells `output` what happens.
    pub fn join(
        &self,
        name: &str,
        input: mpsc::Receiver<String>,
        output: mpsc::Sender<Event>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let name = name.to_owned();
        async move { todo!("serve {name}, from {input:?} to {output:?}") }
    }
}
