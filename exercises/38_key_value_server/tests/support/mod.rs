//! The answer's server on a listener in memory, and clients for it.

use std::future::pending;
use std::io;
use std::time::Duration;

use futures::future::BoxFuture;
use probe::{note, require, require_eq};
use probe_tokio::{Spawned, spawn};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use wire::Listener;

/// How many bytes a connection holds each way.
const PIPE: usize = 64 << 10;
/// What [`Client::reply`] gives in place of one.
pub const CLOSED: &str = "(the connection is closed)";
pub const SILENCE: &str = "(nothing, for a minute)";
const PATIENCE: Duration = Duration::from_secs(60);

struct Backlog(mpsc::UnboundedReceiver<io::Result<DuplexStream>>);

impl Listener for Backlog {
    type Stream = DuplexStream;

    async fn accept(&mut self) -> io::Result<DuplexStream> {
        match self.0.recv().await {
            Some(next) => next,
            None => pending().await,
        }
    }
}

pub struct Server {
    pub backlog: mpsc::UnboundedSender<io::Result<DuplexStream>>,
    pub stop: Stop,
    pub task: Spawned<()>,
}

pub struct Stop(Option<oneshot::Sender<()>>);

pub struct Client {
    name: &'static str,
    stream: BufReader<DuplexStream>,
}

impl Server {
    pub fn start() -> Self {
        let ((backlog, waiting), (stop, stopped)) = (mpsc::unbounded_channel(), oneshot::channel());
        let stopped: BoxFuture<()> = Box::pin(async { stopped.await.unwrap_or_default() });
        let task = spawn(key_value_server::serve(Backlog(waiting), stopped));
        Self { backlog, stop: Stop(Some(stop)), task }
    }

    pub fn connect(&self, name: &'static str) -> Client {
        connect(&self.backlog, name)
    }
}

pub fn connect(to: &mpsc::UnboundedSender<io::Result<DuplexStream>>, name: &'static str) -> Client {
    let (near, far) = tokio::io::duplex(PIPE);
    note(format!("{name} connects"));
    let _ = to.send(Ok(far));
    Client { name, stream: BufReader::new(near) }
}

impl Stop {
    pub fn give(&mut self) {
        note("the signal to stop is given");
        self.0.take();
    }
}

/// `command`, split at its spaces, as a client library would send it.
pub fn request(command: &str) -> String {
    let words = command.split(' ').map(|word| format!("${}\r\n{word}\r\n", word.len()));
    format!("*{}\r\n", command.split(' ').count()) + &words.collect::<String>()
}

fn brief(text: &str) -> String {
    let start: String = text.chars().take(40).flat_map(char::escape_debug).collect();
    if text.len() > 40 { format!("{start}… ({} bytes)", text.len()) } else { start }
}

impl Client {
    /// Gives up without a word if the server does not take them. The lack of a reply shows that.
    pub async fn send_bytes(&mut self, bytes: &str) {
        note(format!("{} sends {}", self.name, brief(bytes)));
        self.write(bytes).await;
    }

    pub async fn send(&mut self, command: &str) {
        note(format!("{} sends {}", self.name, brief(command)));
        self.write(&request(command)).await;
    }

    async fn write(&mut self, bytes: &str) {
        let _ = timeout(PATIENCE, self.stream.write_all(bytes.as_bytes())).await;
    }

    pub async fn finish_sending(&mut self) {
        note(format!("{} ends its input, and goes on reading", self.name));
        let _ = self.stream.shutdown().await;
    }

    /// The next reply, much as `redis-cli` shows it: `OK`, `5`, `(nil)`, `(error)` or `[a b]`.
    pub async fn reply(&mut self) -> String {
        let reply = match timeout(PATIENCE, self.read()).await {
            Ok(reply) => reply.unwrap_or_else(|| CLOSED.into()),
            Err(_) => SILENCE.into(),
        };
        note(format!("{} gets {}", self.name, brief(&reply)));
        reply
    }

    pub async fn ask(&mut self, command: &str) -> String {
        self.send(command).await;
        self.reply().await
    }

    /// Sends each command in turn, and requires its reply.
    pub async fn expect(&mut self, script: &[(&str, &str)], diagnosis: &'static str) {
        for &(command, expected) in script {
            let reply = self.ask(command).await;
            let line = |reply: &str| format!("{} → {}", brief(command), brief(reply));
            if reply != expected {
                require_eq!(line(&reply), line(expected), diagnosis);
                probe::fail!(diagnosis, "The reply differs after its start.");
            }
        }
    }

    fn read(&mut self) -> BoxFuture<'_, Option<String>> {
        const GARBLED: &str = "The client got bytes that are no reply. Is each reply sent whole, \
            and once? `write` may take only a part, and `write_all` forgets how much it wrote \
            if a `select!` cancels it.";
        Box::pin(async {
            let mut line = Vec::new();
            self.stream.read_until(b'\n', &mut line).await.ok()?;
            let line = String::from_utf8_lossy(line.strip_suffix(b"\r\n")?).into_owned();
            let (kind, rest) = line.split_at_checked(1).unwrap_or_default();
            match (kind, rest.parse::<usize>()) {
                ("+" | ":", _) => Some(rest.to_owned()),
                ("-", _) => Some("(error)".into()),
                ("$", Err(_)) if rest == "-1" => Some("(nil)".into()),
                ("$", Ok(length)) if length <= wire::LONGEST_REQUEST => {
                    let mut bytes = vec![0; length + 2];
                    self.stream.read_exact(&mut bytes).await.ok()?;
                    require!(bytes.split_off(length) == b"\r\n", GARBLED);
                    Some(String::from_utf8_lossy(&bytes).into_owned())
                }
                ("*", Ok(count)) if count <= 3 => {
                    let mut items = Vec::new();
                    for _ in 0..count {
                        items.push(self.read().await?);
                    }
                    Some(format!("[{}]", items.join(" ")))
                }
                _ => probe::fail!(GARBLED, "It got {}", brief(&line)),
            }
        })
    }
}
