//! A chat room.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, watch};
use tokio::time::{Instant, MissedTickBehavior, interval_at};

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
    /// Each message comes with the number of its speaker, since names can repeat.
    talk: broadcast::Sender<(u64, Event)>,
    topic: watch::Sender<String>,
    members: AtomicU64,
    heartbeat: Duration,
}

impl Room {
    /// A room that keeps `capacity` messages for a slow member, and pings every `heartbeat`.
    pub fn new(topic: &str, capacity: usize, heartbeat: Duration) -> Self {
        let (talk, topic) = (broadcast::Sender::new(capacity), watch::Sender::new(topic.into()));
        Self { talk, topic, members: AtomicU64::new(0), heartbeat }
    }

    pub fn set_topic(&self, topic: &str) {
        // `send` would keep the old topic if the room is empty.
        self.topic.send_replace(topic.into());
    }

    /// Adds a member, and gives their session: a future that passes what comes from `input`
    /// to the others, and tells `output` what happens.
    pub fn join(
        &self,
        name: &str,
        mut input: mpsc::Receiver<String>,
        output: mpsc::Sender<Event>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let (name, own) = (name.to_owned(), self.members.fetch_add(1, Ordering::Relaxed));
        // Subscribed here, so that nothing is missed before the session's first poll.
        let (mut heard, mut topic) = (self.talk.subscribe(), self.topic.subscribe());
        let (mut voice, heartbeat) = (Some(self.talk.clone()), self.heartbeat);
        async move {
            let mut pings = interval_at(Instant::now() + heartbeat, heartbeat);
            pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
            let mut can_hear = true;
            let mut news = Some(Event::Topic(topic.borrow_and_update().clone()));
            loop {
                // Outside the `select!`, where nothing can cancel it and lose the event.
                if let Some(event) = news.take()
                    && output.send(event).await.is_err()
                {
                    return;
                }
                tokio::select! {
                    line = input.recv(), if voice.is_some() => match line.zip(voice.as_ref()) {
                        Some((text, voice)) => {
                            let _ = voice.send((own, Event::Said { from: name.clone(), text }));
                        }
                        // While any sender is left, no member's `recv` can end.
                        None => voice = None,
                    },
                    message = heard.recv(), if can_hear => match message {
                        Ok((speaker, event)) => news = (speaker != own).then_some(event),
                        Err(RecvError::Lagged(count)) => news = Some(Event::Missed(count)),
                        Err(RecvError::Closed) => can_hear = false,
                    },
                    Ok(()) = topic.changed() => {
                        news = Some(Event::Topic(topic.borrow_and_update().clone()));
                    }
                    _ = pings.tick(), if voice.is_some() => news = Some(Event::Ping),
                    else => return,
                }
            }
        }
    }
}
