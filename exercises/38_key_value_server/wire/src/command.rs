//! From the words of a request to what it asks for.

use std::borrow::Cow;
use std::time::Duration;

use bytes::Bytes;

use crate::Reply;

/// A century. Much more could not be added to an `Instant` on every system.
const LONGEST_LIFETIME: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

const UNKNOWN: Reply = Reply::Error("ERR unknown command, or wrong arguments");
const BAD_LIFETIME: Reply = Reply::Error("ERR invalid expire time");
const WHILE_SUBSCRIBED: Reply = Reply::Error("ERR a subscriber may only (un)subscribe and ping");

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// There is nothing to do but send this, as for `PING` or an unknown command.
    Answer(Reply),
    Get {
        key: Bytes,
    },
    Set {
        key: Bytes,
        value: Bytes,
        lifetime: Option<Duration>,
    },
    Delete {
        keys: Vec<Bytes>,
    },
    Increment {
        key: Bytes,
        by: i64,
    },
    Publish {
        channel: Bytes,
        text: Bytes,
    },
    Subscribe {
        channels: Vec<Bytes>,
    },
    /// From these channels, or from all if none is named.
    Unsubscribe {
        channels: Vec<Bytes>,
    },
}

impl Command {
    /// `subscriptions` is how many channels the client is subscribed to, since that changes
    /// what it may ask. The command gets copies, so `words` may borrow from a buffer.
    pub fn parse(words: &[impl AsRef<[u8]>], subscriptions: usize) -> Self {
        let Some((name, words)) = words.split_first() else { return Self::Answer(UNKNOWN) };
        Self::named(&capitals(name.as_ref()), words, subscriptions).unwrap_or_else(Self::Answer)
    }

    fn named<W: AsRef<[u8]>>(
        name: &[u8],
        words: &[W],
        subscriptions: usize,
    ) -> Result<Self, Reply> {
        let own = |word: &W| Bytes::copy_from_slice(word.as_ref());
        let all = || words.iter().map(own).collect();
        let set = |key, value, lifetime| Self::Set { key: own(key), value: own(value), lifetime };
        Ok(match (name, words) {
            (b"SUBSCRIBE", [_, ..]) => Self::Subscribe { channels: all() },
            (b"UNSUBSCRIBE", _) => Self::Unsubscribe { channels: all() },
            // There are no subscriptions to patterns, but clients end them all the same.
            (b"PUNSUBSCRIBE", []) => {
                Self::Answer(Reply::news("punsubscribe", Reply::Nil, Reply::count(subscriptions)))
            }
            (b"PING", [] | [_]) if subscriptions > 0 => {
                let words = ["pong".into(), words.first().map(own).unwrap_or_default()];
                Self::Answer(Reply::Array(words.map(Reply::Bulk).into()))
            }
            _ if subscriptions > 0 => return Err(WHILE_SUBSCRIBED),

            (b"PING", []) => Self::Answer(Reply::Status("PONG")),
            (b"PING" | b"ECHO", [text]) => Self::Answer(Reply::Bulk(own(text))),
            (b"GET", [key]) => Self::Get { key: own(key) },
            (b"SET", [key, value]) => set(key, value, None),
            (b"SET", [key, value, unit, count]) => set(key, value, Some(lifetime(unit, count)?)),
            (b"SETEX", [key, count, value]) => set(key, value, Some(lifetime(b"EX", count)?)),
            (b"PSETEX", [key, count, value]) => set(key, value, Some(lifetime(b"PX", count)?)),
            (b"DEL", [_, ..]) => Self::Delete { keys: all() },
            (b"INCR", [key]) => Self::Increment { key: own(key), by: 1 },
            (b"INCRBY", [key, by]) => {
                let by = integer(by.as_ref()).ok_or(Reply::NOT_AN_INTEGER)?;
                Self::Increment { key: own(key), by }
            }
            (b"PUBLISH", [channel, text]) => {
                Self::Publish { channel: own(channel), text: own(text) }
            }
            _ => return Err(UNKNOWN),
        })
    }
}

/// The number that `text` spells in decimal, if it is one.
pub fn integer(text: &[u8]) -> Option<i64> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// Most clients send capitals, and those need no copy.
fn capitals(word: &[u8]) -> Cow<'_, [u8]> {
    if word.iter().any(u8::is_ascii_lowercase) {
        word.to_ascii_uppercase().into()
    } else {
        word.into()
    }
}

fn lifetime(unit: impl AsRef<[u8]>, count: impl AsRef<[u8]>) -> Result<Duration, Reply> {
    let count = integer(count.as_ref()).ok_or(Reply::NOT_AN_INTEGER)?;
    let count = u64::try_from(count).ok().filter(|&count| count > 0).ok_or(BAD_LIFETIME)?;
    let lifetime = match &*capitals(unit.as_ref()) {
        b"EX" => Duration::from_secs(count),
        b"PX" => Duration::from_millis(count),
        _ => return Err(UNKNOWN),
    };
    if lifetime <= LONGEST_LIFETIME { Ok(lifetime) } else { Err(BAD_LIFETIME) }
}
