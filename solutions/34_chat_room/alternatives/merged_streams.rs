//! No `select!` on channels: each source is a stream or a loop of its own.

use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, StreamExt, stream};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, watch};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Said { from: String, text: String },
    Missed(u64),
    Topic(String),
    Ping,
}

pub struct Room(broadcast::Sender<(Arc<String>, String)>, watch::Sender<String>, Duration);

impl Room {
    pub fn new(topic: &str, capacity: usize, heartbeat: Duration) -> Self {
        Self(broadcast::channel(capacity).0, watch::channel(topic.into()).0, heartbeat)
    }

    pub fn set_topic(&self, topic: &str) {
        self.1.send_modify(|old| topic.clone_into(old));
    }

    pub fn join(
        &self,
        name: &str,
        mut input: mpsc::Receiver<String>,
        output: mpsc::Sender<Event>,
    ) -> impl Future<Output = ()> + Send + use<> {
        let (me, voice, heartbeat) = (Arc::new(name.to_owned()), self.0.clone(), self.2);
        let (heard, mut topic) = ((self.0.subscribe(), me.clone()), self.1.subscribe());
        let speaking = async move {
            while let Some(text) = input.recv().await {
                let _ = voice.send((me.clone(), text));
            }
        };
        let talk = stream::unfold(heard, |(mut heard, me)| async move {
            let event = loop {
                match heard.recv().await {
                    Ok((from, _)) if Arc::ptr_eq(&from, &me) => {}
                    Ok((from, text)) => break Event::Said { from: from.to_string(), text },
                    Err(RecvError::Lagged(count)) => break Event::Missed(count),
                    Err(RecvError::Closed) => return None,
                }
            };
            Some((event, (heard, me)))
        });
        let first = stream::iter([Event::Topic(topic.borrow_and_update().clone())]);
        let topics = stream::unfold(topic, |mut topic| async move {
            topic.changed().await.ok()?;
            let text = topic.borrow_and_update().clone();
            Some((Event::Topic(text), topic))
        });
        let pings =
            stream::repeat(()).then(move |()| tokio::time::sleep(heartbeat).map(|()| Event::Ping));
        let all =
            stream::select_all([talk.boxed(), topics.boxed(), pings.take_until(speaking).boxed()]);
        let mut all = first.chain(all);
        async move {
            while let Some(event) = all.next().await {
                if output.send(event).await.is_err() {
                    break;
                }
            }
        }
    }
}
