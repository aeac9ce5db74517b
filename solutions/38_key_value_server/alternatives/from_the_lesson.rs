//! It writes and reads in turn, checks deadlines lazily, and has the lesson's mailbox.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;
use wire::*;

#[derive(Default)]
struct Shared {
    keys: HashMap<Bytes, (Bytes, Option<Instant>)>,
    channels: HashMap<Bytes, HashMap<usize, Mailbox>>,
}

#[derive(Clone)]
struct Mailbox {
    queue: mpsc::UnboundedSender<Bytes>,
    waiting: Arc<AtomicUsize>,
    evicted: CancellationToken,
}

struct Session {
    id: usize,
    shared: Arc<Mutex<Shared>>,
    names: HashSet<Bytes>,
    mailbox: Mailbox,
    inbox: mpsc::UnboundedReceiver<Bytes>,
    output: BytesMut,
}

pub async fn serve(mut listener: impl Listener, stop: impl Future<Output = ()> + Send + 'static) {
    let (shared, stopping) = (Arc::<Mutex<Shared>>::default(), CancellationToken::new());
    let mut tasks = JoinSet::new();
    let accept = async {
        for id in 0.. {
            let Ok(stream) = listener.accept().await else { continue };
            while tasks.try_join_next().is_some() {}
            let ((queue, inbox), evicted) = (mpsc::unbounded_channel(), CancellationToken::new());
            let mailbox = Mailbox { queue, waiting: Arc::default(), evicted: evicted.clone() };
            let (shared, names, output) = (shared.clone(), HashSet::new(), BytesMut::new());
            let session = Session { id, shared, names, mailbox, inbox, output };
            tasks.spawn(evicted.run_until_cancelled_owned(session.talk(stream, stopping.clone())));
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    stopping.cancel();
    let _ = timeout(GRACE, async { while tasks.join_next().await.is_some() {} }).await;
    tasks.shutdown().await;
}

/// `Err(true)` is for input that can never be right.
fn parse(input: &[u8]) -> Result<(Vec<Bytes>, usize), bool> {
    let line = |at: &mut usize| {
        let rest = &input[*at..];
        let end = rest.iter().position(|&b| b == b'\n').ok_or(rest.len() >= LONGEST_LINE)?;
        *at += end + 1;
        if end >= LONGEST_LINE { Err(true) } else { Ok(rest[..end].trim_ascii_end()) }
    };
    let number = |text: &[u8], most: usize| {
        integer(text).filter(|n| (0..=most as i64).contains(n)).map(|n| n as usize).ok_or(true)
    };
    let (mut at, mut words) = (0, Vec::new());
    match line(&mut at)? {
        [b'*', count @ ..] => {
            for _ in 0..number(count, MOST_WORDS)? {
                let [b'$', length @ ..] = line(&mut at)? else { return Err(true) };
                let end = at + number(length, LONGEST_REQUEST.saturating_sub(at + 2))? + 2;
                let word = input.get(at..end).ok_or(false)?.strip_suffix(b"\r\n").ok_or(true)?;
                words.push(Bytes::copy_from_slice(word));
                at = end;
            }
        }
        inline => {
            let pieces = inline.split(|&b| b == b' ').filter(|word| !word.is_empty());
            words.extend(pieces.map(Bytes::copy_from_slice));
        }
    }
    Ok((words, at))
}

impl Shared {
    fn live(&mut self, key: &Bytes) -> Option<&mut (Bytes, Option<Instant>)> {
        if self.keys.get(key)?.1.is_some_and(|deadline| deadline < Instant::now()) {
            self.keys.remove(key);
        }
        self.keys.get_mut(key)
    }
}

impl Session {
    async fn talk(
        mut self,
        mut stream: impl AsyncRead + AsyncWrite + Unpin,
        stopping: CancellationToken,
    ) -> io::Result<()> {
        let mut input = BytesMut::new();
        loop {
            stream.write_all_buf(&mut self.output).await?;
            match parse(&input) {
                Ok((words, length)) => {
                    input.advance(length);
                    if !words.is_empty() {
                        self.run(Command::parse(&words, self.names.len()));
                    }
                }
                Err(true) => break Reply::PROTOCOL_ERROR.encode(&mut self.output),
                Err(false) => tokio::select! {
                    () = stopping.cancelled() => break,
                    Some(message) = self.inbox.recv() => self.take(message),
                    read = stream.read_buf(&mut input) => if read? == 0 { break },
                },
            }
        }
        self.names.clone().iter().for_each(|name| self.leave(name));
        stream.write_all_buf(&mut self.output).await
    }

    fn take(&mut self, message: Bytes) {
        self.mailbox.waiting.fetch_sub(message.len(), Relaxed);
        self.output.extend_from_slice(&message);
    }

    fn leave(&mut self, name: &Bytes) {
        self.names.remove(name);
        self.shared.lock().unwrap().channels.entry(name.clone()).or_default().remove(&self.id);
        while let Ok(message) = self.inbox.try_recv() {
            self.take(message);
        }
    }

    fn run(&mut self, command: Command) {
        let shared = self.shared.clone();
        let mut shared = shared.lock().unwrap();
        let reply = match command {
            Command::Answer(reply) => reply,
            Command::Get { key } => {
                shared.live(&key).map_or(Reply::Nil, |e| Reply::Bulk(e.0.clone()))
            }
            Command::Set { key, value, lifetime } => {
                shared.keys.insert(key, (value, lifetime.map(|time| Instant::now() + time)));
                Reply::OK
            }
            Command::Delete { keys } => {
                let remove =
                    |key: &&Bytes| shared.live(key).is_some() && shared.keys.remove(*key).is_some();
                Reply::count(keys.iter().filter(remove).count())
            }
            Command::Increment { key, by } => {
                let (value, deadline) = shared.live(&key).cloned().unwrap_or(("0".into(), None));
                integer(&value).and_then(|n| n.checked_add(by)).map_or(
                    Reply::NOT_AN_INTEGER,
                    |sum| {
                        shared.keys.insert(key, (sum.to_string().into(), deadline));
                        Reply::Integer(sum)
                    },
                )
            }
            Command::Publish { channel, text } => {
                let mut message = BytesMut::new();
                Reply::message(channel.clone(), text).encode(&mut message);
                let message = message.freeze();
                let deliver = |mailbox: &&Mailbox| {
                    if mailbox.waiting.fetch_add(message.len(), Relaxed) >= BACKLOG {
                        mailbox.evicted.cancel();
                    }
                    !mailbox.evicted.is_cancelled() && mailbox.queue.send(message.clone()).is_ok()
                };
                Reply::count(
                    shared.channels.entry(channel).or_default().values().filter(deliver).count(),
                )
            }
            Command::Subscribe { channels } => {
                for name in channels {
                    shared
                        .channels
                        .entry(name.clone())
                        .or_default()
                        .insert(self.id, self.mailbox.clone());
                    self.names.insert(name.clone());
                    Reply::subscribed(name, self.names.len()).encode(&mut self.output);
                }
                return;
            }
            Command::Unsubscribe { channels } if channels.is_empty() && self.names.is_empty() => {
                Reply::unsubscribed(None, 0)
            }
            Command::Unsubscribe { channels } => {
                drop(shared);
                let all = || self.names.iter().cloned().collect();
                for name in if channels.is_empty() { all() } else { channels } {
                    self.leave(&name);
                    Reply::unsubscribed(Some(name), self.names.len()).encode(&mut self.output);
                }
                return;
            }
        };
        reply.encode(&mut self.output);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.names.clone().iter().for_each(|name| self.leave(name));
    }
}
