//! What a server sends, in version 2 of the Redis protocol.

use std::fmt::Write as _;

use bytes::{Bytes, BytesMut};

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// These two are one line of text.
    Status(&'static str),
    Error(&'static str),
    Integer(i64),
    /// Any bytes.
    Bulk(Bytes),
    /// No value.
    Nil,
    Array(Vec<Reply>),
}

impl Reply {
    pub const OK: Self = Self::Status("OK");
    pub const NOT_AN_INTEGER: Self = Self::Error("ERR value is not an integer or out of range");
    /// For a request that is malformed or too long.
    pub const PROTOCOL_ERROR: Self = Self::Error("ERR Protocol error");

    /// Such as how many keys were deleted.
    pub fn count(count: usize) -> Self {
        Self::Integer(count.try_into().unwrap_or(i64::MAX))
    }

    /// Confirms a subscription. `count` is how many the client now has.
    pub fn subscribed(channel: Bytes, count: usize) -> Self {
        Self::news("subscribe", Self::Bulk(channel), Self::count(count))
    }

    /// Confirms the end of one, or with no `channel`, that there was none to end.
    pub fn unsubscribed(channel: Option<Bytes>, count: usize) -> Self {
        Self::news("unsubscribe", channel.map_or(Self::Nil, Self::Bulk), Self::count(count))
    }

    /// What a subscriber gets for a `PUBLISH`.
    pub fn message(channel: Bytes, text: Bytes) -> Self {
        Self::news("message", Self::Bulk(channel), Self::Bulk(text))
    }

    pub(crate) fn news(kind: &'static str, subject: Self, detail: Self) -> Self {
        Self::Array(vec![Self::Bulk(kind.into()), subject, detail])
    }

    /// Appends its bytes to `output`.
    pub fn encode(&self, output: &mut BytesMut) {
        let written = match self {
            // Every `SET` ends here, and copying costs less than formatting.
            Self::Status(text) => {
                ["+", text, "\r\n"].iter().try_for_each(|part| output.write_str(part))
            }
            Self::Error(text) => write!(output, "-{text}\r\n"),
            Self::Integer(number) => write!(output, ":{number}\r\n"),
            Self::Nil => output.write_str("$-1\r\n"),
            Self::Bulk(bytes) => write!(output, "${}\r\n", bytes.len()),
            Self::Array(items) => write!(output, "*{}\r\n", items.len()),
        };
        written.expect("a buffer grows as it must");
        match self {
            Self::Bulk(bytes) => {
                output.extend_from_slice(bytes);
                output.extend_from_slice(b"\r\n");
            }
            Self::Array(items) => items.iter().for_each(|item| item.encode(output)),
            _ => {}
        }
    }
}
