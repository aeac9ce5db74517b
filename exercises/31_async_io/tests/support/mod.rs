//! What the visible and hidden checks share: a line that they control, and single calls on it.

mod sink;
mod source;

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::task::{Context, Poll};

use async_io::Netstrings;
use bytes::{Bytes, BytesMut};
use probe::{Task, require};
use tokio_util::codec::Decoder;

pub use self::sink::{Fault, Writer};
pub use self::source::Reader;

/// What a call gave, in a form that can be compared.
pub type Outcome<T> = Poll<Result<T, ErrorKind>>;

/// Each reserved byte, among others. `}` is `ESCAPE`.
pub const PLAIN: &[u8] = b"a\x11b}\x13";
pub const ESCAPED: &[u8] = b"a}1b}]}3";

/// Bytes as text that a diff can show.
pub fn shown(bytes: &[u8]) -> String {
    bytes.escape_ascii().to_string()
}

/// Polls until the call ends or has to wait.
fn attempt<T>(
    name: &str,
    poll: &mut dyn FnMut(&mut Context<'_>) -> Poll<io::Result<T>>,
) -> Outcome<T> {
    let mut task = Task::new(name, poll_fn(poll));
    let outcome = task.run_until_stalled();
    require!(
        outcome.is_ready() || task.can_be_woken(),
        "The adapter returned `Pending`, and nothing will wake it. Did the line inside say `Ready` \
         the last time that it was polled? Then it kept no waker: poll it again, in a loop."
    );
    outcome.map_err(|error| error.kind())
}

/// One call of `decode`.
pub fn decode(codec: &mut Netstrings, source: &mut BytesMut) -> Result<Option<String>, ErrorKind> {
    let frame: io::Result<Option<Bytes>> = Decoder::decode(codec, source);
    Ok(frame.map_err(|error| error.kind())?.map(|payload| shown(&payload)))
}
