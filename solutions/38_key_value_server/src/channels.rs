//! Publish and subscribe. A publisher only ever leaves bytes in mailboxes.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use bytes::{Bytes, BytesMut};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use wire::{BACKLOG, Reply};

#[derive(Default)]
pub struct Channels(Mutex<HashMap<Bytes, Vec<Arc<Mailbox>>>>);

/// One client's subscriptions. They end when this is dropped.
pub struct Subscriber {
    channels: Arc<Channels>,
    names: BTreeSet<Bytes>,
    mailbox: Arc<Mailbox>,
}

#[derive(Default)]
pub struct Mailbox {
    messages: Mutex<BytesMut>,
    pub arrived: Notify,
    /// A message did not fit. To go on after the gap would hide it, so the client must go.
    pub overflowed: CancellationToken,
}

impl Channels {
    /// Gives how many subscribers will get it.
    pub fn publish(&self, channel: Bytes, text: Bytes) -> usize {
        let mut message = BytesMut::new();
        Reply::message(channel.clone(), text).encode(&mut message);
        // Held throughout, so that all subscribers see messages in the same order.
        let channels = self.0.lock().unwrap();
        let mailboxes = channels.get(&channel).into_iter().flatten();
        mailboxes.filter(|mailbox| mailbox.deliver(&message)).count()
    }

    fn remove(&self, name: &Bytes, mailbox: &Arc<Mailbox>) {
        let mut channels = self.0.lock().unwrap();
        let Some(mailboxes) = channels.get_mut(name) else { return };
        mailboxes.retain(|other| !Arc::ptr_eq(other, mailbox));
        if mailboxes.is_empty() {
            channels.remove(name);
        }
    }
}

impl Mailbox {
    pub fn move_to(&self, output: &mut BytesMut) {
        output.unsplit(std::mem::take(&mut self.messages.lock().unwrap()));
    }

    fn deliver(&self, message: &[u8]) -> bool {
        let mut messages = self.messages.lock().unwrap();
        if messages.len() >= BACKLOG || self.overflowed.is_cancelled() {
            self.overflowed.cancel();
            return false;
        }
        messages.extend_from_slice(message);
        self.arrived.notify_one();
        true
    }
}

impl Subscriber {
    pub fn new(channels: Arc<Channels>) -> Self {
        Self { channels, names: BTreeSet::new(), mailbox: Arc::default() }
    }

    pub fn mailbox(&self) -> &Arc<Mailbox> {
        &self.mailbox
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }

    pub fn subscribe(&mut self, names: Vec<Bytes>, output: &mut BytesMut) {
        for name in names {
            if self.names.insert(name.clone()) {
                let mut channels = self.channels.0.lock().unwrap();
                channels.entry(name.clone()).or_default().push(Arc::clone(&self.mailbox));
            }
            Reply::subscribed(name, self.count()).encode(output);
        }
    }

    /// From all, if there are no `names`.
    pub fn unsubscribe(&mut self, mut names: Vec<Bytes>, output: &mut BytesMut) {
        if names.is_empty() {
            names.extend(self.names.iter().cloned());
        }
        if names.is_empty() {
            Reply::unsubscribed(None, 0).encode(output);
        }
        for name in names {
            self.names.remove(&name);
            self.channels.remove(&name, &self.mailbox);
            // No more can come on that channel, and what has come belongs before the reply.
            self.mailbox.move_to(output);
            Reply::unsubscribed(Some(name), self.count()).encode(output);
        }
    }
}

impl Drop for Subscriber {
    fn drop(&mut self) {
        self.names.iter().for_each(|name| self.channels.remove(name, &self.mailbox));
    }
}
