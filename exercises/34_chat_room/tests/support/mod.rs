//! A member's client.

use std::future::poll_fn;
use std::time::Duration;

use chat_room::{Event, Room};
use futures::future::BoxFuture;
use probe::{note, require};
use probe_tokio::{Spawned, spawn, until_idle};
use tokio::sync::mpsc;

pub const CAPACITY: usize = 8;
pub const HEARTBEAT: Duration = Duration::from_secs(30);
/// No session in these checks has cause to be polled this often.
const MOST_POLLS: usize = 500;

pub struct Client {
    name: &'static str,
    pub input: Option<mpsc::Sender<String>>,
    /// It holds one event, so a client that does not read is soon behind.
    pub output: mpsc::Receiver<Event>,
    /// Read, and not yet asked for.
    read: Vec<Event>,
}

pub fn room() -> Room {
    Room::new("tea", CAPACITY, HEARTBEAT)
}

/// The client, and its session, which has not been polled.
pub fn enter(room: &Room, name: &'static str) -> (Client, BoxFuture<'static, ()>) {
    let ((input, typed), (shown, output)) = (mpsc::channel(1), mpsc::channel(1));
    note(format!("{name} joins"));
    let (mut session, mut polls) = (Box::pin(room.join(name, typed, shown)), 0);
    let counted = poll_fn(move |context| {
        polls += 1;
        require!(
            polls < MOST_POLLS,
            "A session goes round and round with nothing to do. A channel that has closed is ready \
             at once, every time: does each branch of the `select!` switch off when its channel has?"
        );
        session.as_mut().poll(context)
    });
    (Client { name, input: Some(input), output, read: Vec::new() }, Box::pin(counted))
}

pub fn join(room: &Room, name: &'static str) -> (Client, Spawned<()>) {
    let (client, session) = enter(room, name);
    (client, spawn(session))
}

impl Client {
    /// Reads first, so that its session is free. Gives whether that had room for the line.
    pub async fn say(&mut self, text: &str) -> bool {
        self.read = self.events().await;
        note(format!("{} types {text:?}", self.name));
        let is_taken = self.input.as_ref().is_some_and(|input| input.try_send(text.into()).is_ok());
        until_idle().await;
        is_taken
    }

    pub async fn fall_silent(&mut self) {
        note(format!("the input of {} ends", self.name));
        self.input = None;
        until_idle().await;
    }

    /// All that it is told with no time passing.
    pub async fn events(&mut self) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.read);
        loop {
            until_idle().await;
            let Ok(event) = self.output.try_recv() else { return events };
            note(format!("{} reads {event:?}", self.name));
            events.push(event);
        }
    }

    /// The same, without topics and pings, as `ann: hello` or `missed 3`.
    pub async fn talk(&mut self) -> Vec<String> {
        let as_talk = |event| match event {
            Event::Said { from, text } => Some(format!("{from}: {text}")),
            Event::Missed(count) => Some(format!("missed {count}")),
            _ => None,
        };
        self.events().await.into_iter().filter_map(as_talk).collect()
    }
}

pub fn lines(lines: &[&str]) -> Vec<String> {
    lines.iter().map(|&line| line.into()).collect()
}

pub fn topic(text: &str) -> Event {
    Event::Topic(text.into())
}
