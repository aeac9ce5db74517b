//! One client: its bytes in, its bytes out, and the commands in between.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::task::yield_now;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use wire::{BACKLOG, Command, Reply};

use crate::channels::{Channels, Subscriber};
use crate::request::{self, Request, Unreadable};
use crate::store::Store;

const READ_SIZE: usize = 16 << 10;
/// How long a closed connection goes on taking input, and throwing it away.
const LINGER: Duration = Duration::from_millis(200);

pub struct Connection {
    store: Arc<Store>,
    channels: Arc<Channels>,
    subscriber: Subscriber,
    // All progress is kept in these two, so any await may be cancelled.
    input: BytesMut,
    output: BytesMut,
}

impl Connection {
    pub fn new(store: Arc<Store>, channels: Arc<Channels>) -> Self {
        let subscriber = Subscriber::new(Arc::clone(&channels));
        Self { store, channels, subscriber, input: BytesMut::new(), output: BytesMut::new() }
    }

    pub async fn serve(
        mut self,
        stream: impl AsyncRead + AsyncWrite,
        stopping: CancellationToken,
    ) -> io::Result<()> {
        let (mut reader, mut writer) = tokio::io::split(stream);
        let mailbox = Arc::clone(self.subscriber.mailbox());
        let (mut stopped, mut overflowed) =
            (pin!(stopping.cancelled()), pin!(mailbox.overflowed.cancelled()));
        while self.run_commands().is_ok() {
            // The other clients' commands run first, so that all the writes come close together.
            // Spread out, each would also pay to wake a reader that had gone back to sleep.
            yield_now().await;
            // Reading goes on beside writing, for a client that sends a whole pipeline first.
            let has_room = self.has_room();
            self.input.reserve(READ_SIZE);
            tokio::select! {
                biased;
                () = &mut stopped => break,
                () = &mut overflowed => return Ok(()),
                written = writer.write(&self.output), if !self.output.is_empty() => {
                    self.output.advance(written?);
                }
                () = mailbox.arrived.notified(), if has_room => mailbox.move_to(&mut self.output),
                read = reader.read_buf(&mut self.input), if has_room => {
                    if read? == 0 {
                        break;
                    }
                }
            }
        }

        // No publisher counts this client from here on.
        drop(self.subscriber);
        mailbox.move_to(&mut self.output);
        writer.write_all(&self.output).await?;
        writer.shutdown().await?;
        // TCP resets a socket that is closed with input unread, and that can destroy replies.
        let _ = timeout(LINGER, tokio::io::copy(&mut reader, &mut tokio::io::sink())).await;
        Ok(())
    }

    fn has_room(&self) -> bool {
        self.output.len() < BACKLOG
    }

    /// Runs all that have arrived whole, so that their replies leave in one write.
    fn run_commands(&mut self) -> Result<(), Unreadable> {
        while self.has_room() {
            match request::parse(&self.input) {
                Ok(Request { words, length }) => {
                    if !words.is_empty() {
                        self.run(Command::parse(&words, self.subscriber.count()));
                    }
                    self.input.advance(length);
                }
                Err(Unreadable::Incomplete) => break,
                // There is no telling where the next request begins.
                Err(invalid) => {
                    Reply::PROTOCOL_ERROR.encode(&mut self.output);
                    return Err(invalid);
                }
            }
        }
        Ok(())
    }

    fn run(&mut self, command: Command) {
        let Self { store, channels, subscriber, output, .. } = self;
        let reply = match command {
            Command::Answer(reply) => reply,
            Command::Get { key } => store.get(&key).map_or(Reply::Nil, Reply::Bulk),
            Command::Set { key, value, lifetime } => {
                store.set(&key, &value, lifetime);
                Reply::OK
            }
            Command::Delete { keys } => Reply::count(store.delete(&keys)),
            Command::Increment { key, by } => {
                store.increment(&key, by).map_or(Reply::NOT_AN_INTEGER, Reply::Integer)
            }
            Command::Publish { channel, text } => Reply::count(channels.publish(channel, text)),
            Command::Subscribe { channels } => return subscriber.subscribe(channels, output),
            Command::Unsubscribe { channels } => return subscriber.unsubscribe(channels, output),
        };
        reply.encode(output);
    }
}
