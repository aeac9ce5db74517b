//! No lock: one task owns everything and sweeps on a timer. Requests are read with awaits.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, ErrorKind::InvalidData};
use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures::FutureExt;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep};
use tokio_util::sync::CancellationToken;
use wire::{BACKLOG, Command, GRACE, LONGEST_LINE, LONGEST_REQUEST, Listener, MOST_WORDS, Reply};

enum News {
    Came(usize, Client),
    Asks(usize, Vec<Vec<u8>>, oneshot::Sender<()>),
    Leaves(usize, Option<Reply>),
}

struct Client {
    outbox: mpsc::UnboundedSender<BytesMut>,
    /// A permit for each byte that may yet be queued.
    room: Arc<Semaphore>,
    evicted: CancellationToken,
    channels: BTreeSet<Bytes>,
}

#[derive(Default)]
struct Actor {
    keys: HashMap<Bytes, (Bytes, Option<Instant>)>,
    clients: HashMap<usize, Client>,
}

pub async fn serve(mut listener: impl Listener, stop: impl Future<Output = ()> + Send + 'static) {
    let ((actor, news), (stopping, stopped)) = (mpsc::unbounded_channel(), watch::channel(false));
    let mut tasks = JoinSet::new();
    tasks.spawn(Actor::default().run(news));
    let mut stop = stop.boxed();
    for id in 0.. {
        let stream = tokio::select! {
            () = &mut stop => break,
            Some(_) = tasks.join_next() => continue,
            accepted = listener.accept() => match accepted {
                Ok(stream) => stream,
                Err(_) => continue,
            },
        };
        let (reader, mut writer) = tokio::io::split(stream);
        let ((outbox, mut queue), evicted) = (mpsc::unbounded_channel(), CancellationToken::new());
        let (room, channels) = (Arc::new(Semaphore::new(3 * BACKLOG)), BTreeSet::new());
        let client = Client { outbox, room: room.clone(), evicted: evicted.clone(), channels };
        let _ = actor.send(News::Came(id, client));
        let (actor, mut stopped) = (actor.clone(), stopped.clone());
        tasks.spawn(async move {
            let read = async {
                let last_word = tokio::select! {
                    error = ask(id, BufReader::new(reader), &actor, &room) => error,
                    _ = stopped.wait_for(|&stopped| stopped) => None,
                };
                let _ = actor.send(News::Leaves(id, last_word));
            };
            let write = async {
                while let Some(bytes) = queue.recv().await {
                    if writer.write_all(&bytes).await.is_err() {
                        evicted.cancel();
                    }
                    room.add_permits(bytes.len());
                }
            };
            evicted.run_until_cancelled(futures::future::join(read, write)).await;
            let _ = actor.send(News::Leaves(id, None));
        });
    }
    drop((listener, actor));
    stopping.send_replace(true);
    tokio::select! {
        () = async { while tasks.join_next().await.is_some() {} } => {}
        () = sleep(GRACE) => tasks.shutdown().await,
    }
}

async fn ask(
    id: usize,
    mut reader: impl AsyncBufRead + Unpin,
    actor: &mpsc::UnboundedSender<News>,
    room: &Semaphore,
) -> Option<Reply> {
    loop {
        let words = match request(&mut reader).await {
            Ok(words) if words.is_empty() => continue,
            Ok(words) => words,
            Err(error) => return (error.kind() == InvalidData).then_some(Reply::PROTOCOL_ERROR),
        };
        drop(room.acquire_many(2 * BACKLOG as u32).await);
        let (done, wait) = oneshot::channel();
        actor.send(News::Asks(id, words, done)).ok()?;
        wait.await.ok()?;
    }
}

async fn request(reader: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<Vec<u8>>> {
    let mut total = 0;
    let first = line(reader, &mut total).await?;
    let Some(count) = first.strip_prefix('*') else {
        return Ok(first.split_whitespace().map(Vec::from).collect());
    };
    let mut words = Vec::new();
    for _ in 0..count.parse().ok().filter(|&n: &usize| n <= MOST_WORDS).ok_or(InvalidData)? {
        let header = line(reader, &mut total).await?;
        let length = header.strip_prefix('$').and_then(|length| length.parse::<u32>().ok());
        let length = length.ok_or(InvalidData)? as usize + 2;
        total += length;
        let mut word =
            vec![0; Some(length).filter(|_| total <= LONGEST_REQUEST).ok_or(InvalidData)?];
        reader.read_exact(&mut word).await?;
        words.push(word.strip_suffix(b"\r\n").ok_or(InvalidData)?.to_vec());
    }
    Ok(words)
}

async fn line(reader: &mut (impl AsyncBufRead + Unpin), total: &mut usize) -> io::Result<String> {
    let mut line = String::new();
    *total += reader.take(LONGEST_LINE as u64).read_line(&mut line).await?;
    match line.len() {
        _ if line.ends_with('\n') => Ok(line.trim_end().to_owned()),
        LONGEST_LINE => Err(InvalidData.into()),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

impl Client {
    fn send(&self, reply: &Reply) -> bool {
        let mut bytes = BytesMut::new();
        reply.encode(&mut bytes);
        if self.room.forget_permits(bytes.len()) < bytes.len() {
            self.evicted.cancel();
        }
        !self.evicted.is_cancelled() && self.outbox.send(bytes).is_ok()
    }
}

impl Actor {
    async fn run(mut self, mut news: mpsc::UnboundedReceiver<News>) {
        let mut sweeps = interval(Duration::from_secs(1));
        loop {
            tokio::select! {
                _ = sweeps.tick() => self.sweep(),
                news = news.recv() => match news {
                    Some(News::Came(id, client)) => drop(self.clients.insert(id, client)),
                    Some(News::Asks(id, words, done)) => {
                        self.sweep();
                        self.answer(id, &words);
                        let _ = done.send(());
                    }
                    Some(News::Leaves(id, last_word)) => {
                        self.clients.remove(&id).zip(last_word).map(|(client, word)| client.send(&word));
                    }
                    None => return,
                },
            }
        }
    }

    fn sweep(&mut self) {
        self.keys.retain(|_, (_, deadline)| deadline.is_none_or(|end| end > Instant::now()));
    }

    fn answer(&mut self, id: usize, words: &[Vec<u8>]) -> Option<bool> {
        let client = self.clients.get_mut(&id)?;
        let reply = match Command::parse(words, client.channels.len()) {
            Command::Answer(reply) => reply,
            Command::Get { key } => {
                self.keys.get(&key).map_or(Reply::Nil, |e| Reply::Bulk(e.0.clone()))
            }
            Command::Set { key, value, lifetime } => {
                self.keys.insert(key, (value, lifetime.map(|time| Instant::now() + time)));
                Reply::OK
            }
            Command::Delete { keys } => {
                Reply::count(keys.iter().flat_map(|key| self.keys.remove(key)).count())
            }
            Command::Increment { key, by } => {
                let (value, _) = self.keys.entry(key).or_insert(("0".into(), None));
                let sum = wire::integer(value).and_then(|number| number.checked_add(by));
                sum.inspect(|sum| *value = sum.to_string().into())
                    .map_or(Reply::NOT_AN_INTEGER, Reply::Integer)
            }
            Command::Publish { channel, text } => {
                let message = Reply::message(channel.clone(), text);
                let hears =
                    |client: &&Client| client.channels.contains(&channel) && client.send(&message);
                Reply::count(self.clients.values().filter(hears).count())
            }
            Command::Subscribe { channels } => {
                for name in channels {
                    client.channels.insert(name.clone());
                    client.send(&Reply::subscribed(name, client.channels.len()));
                }
                return None;
            }
            Command::Unsubscribe { channels } => {
                let mut names = if channels.is_empty() {
                    Vec::from_iter(client.channels.clone())
                } else {
                    channels
                };
                let last = names.pop();
                for name in names {
                    client.channels.remove(&name);
                    client.send(&Reply::unsubscribed(Some(name), client.channels.len()));
                }
                client.channels.retain(|name| Some(name) != last.as_ref());
                Reply::unsubscribed(last, client.channels.len())
            }
        };
        Some(self.clients[&id].send(&reply))
    }
}
