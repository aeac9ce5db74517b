//! Two loops in a row: one while the member can speak, and one while it only listens.

use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, watch};
use tokio::time::{MissedTickBehavior, interval};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Said { from: String, text: String },
    Missed(u64),
    Topic(String),
    Ping,
}

pub struct Room {
    talk: broadcast::Sender<(usize, String, String)>,
    topic: (watch::Sender<String>, watch::Receiver<String>),
    joined: Mutex<usize>,
    heartbeat: Duration,
}

struct Ears {
    id: usize,
    talk: broadcast::Receiver<(usize, String, String)>,
    topic: watch::Receiver<String>,
}

impl Ears {
    async fn next(&mut self) -> Option<Event> {
        loop {
            tokio::select! {
                biased;
                Ok(()) = self.topic.changed() => return Some(Event::Topic(self.topic.borrow_and_update().clone())),
                heard = self.talk.recv() => match heard {
                    Ok((id, _, _)) if id == self.id => {}
                    Ok((_, from, text)) => return Some(Event::Said { from, text }),
                    Err(RecvError::Lagged(count)) => return Some(Event::Missed(count)),
                    Err(RecvError::Closed) => return None,
                },
            }
        }
    }
}

impl Room {
    pub fn new(topic: &str, capacity: usize, heartbeat: Duration) -> Self {
        let (talk, topic) = (broadcast::channel(capacity).0, watch::channel(topic.to_owned()));
        Self { talk, topic, joined: Mutex::new(0), heartbeat }
    }

    pub fn set_topic(&self, topic: &str) {
        self.topic.0.send(topic.to_owned()).unwrap();
    }

    pub fn join(
        &self,
        name: &str,
        mut input: mpsc::Receiver<String>,
        output: mpsc::Sender<Event>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let mut joined = self.joined.lock().unwrap();
        *joined += 1;
        let mut ears =
            Ears { id: *joined, talk: self.talk.subscribe(), topic: self.topic.1.clone() };
        ears.topic.mark_changed();
        let (id, name, voice, mut pings) =
            (*joined, name.to_owned(), self.talk.clone(), interval(self.heartbeat));
        pings.reset();
        pings.set_missed_tick_behavior(MissedTickBehavior::Skip);
        async move {
            loop {
                let event = tokio::select! {
                    () = output.closed() => return,
                    line = input.recv() => {
                        let Some(text) = line else { break };
                        voice.send((id, name.clone(), text)).unwrap();
                        continue;
                    }
                    Some(event) = ears.next() => event,
                    _ = pings.tick() => Event::Ping,
                };
                let _ = output.send(event).await;
            }
            drop(voice);
            while let Some(event) = ears.next().await {
                let Ok(()) = output.send(event).await else { return };
            }
        }
    }
}
