//! Finding one request at the start of some bytes.

use wire::{LONGEST_LINE, LONGEST_REQUEST, MOST_WORDS};

pub struct Request<'a> {
    pub words: Vec<&'a [u8]>,
    /// How many bytes it takes up.
    pub length: usize,
}

pub enum Unreadable {
    /// The rest may yet come.
    Incomplete,
    /// Malformed, or over a limit.
    Invalid,
}

use Unreadable::{Incomplete, Invalid};

/// It consumes nothing, so after `Incomplete` the caller just reads more and tries again.
pub fn parse(input: &[u8]) -> Result<Request<'_>, Unreadable> {
    let mut cursor = Cursor { input, at: 0 };
    let first = cursor.line()?;
    let words = match first.strip_prefix(b"*") {
        // No room is reserved for the count, which is only the client's claim.
        Some(count) => {
            (0..number(count, MOST_WORDS)?).map(|_| cursor.bulk()).collect::<Result<_, _>>()?
        }
        None => first.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).collect(),
    };
    Ok(Request { words, length: cursor.at })
}

struct Cursor<'a> {
    input: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    /// The next line, without its end.
    fn line(&mut self) -> Result<&'a [u8], Unreadable> {
        let rest = &self.input[self.at..];
        match rest.iter().take(LONGEST_LINE).position(|&byte| byte == b'\n') {
            Some(end) => {
                let line = &self.take(end + 1)?[..end];
                Ok(line.strip_suffix(b"\r").unwrap_or(line))
            }
            None if rest.len() < LONGEST_LINE => Err(Incomplete),
            None => Err(Invalid),
        }
    }

    /// The next word. It may have any bytes in it, so only its length says where it ends.
    fn bulk(&mut self) -> Result<&'a [u8], Unreadable> {
        let length = number(self.line()?.strip_prefix(b"$").ok_or(Invalid)?, LONGEST_REQUEST)?;
        self.take(length + 2)?.strip_suffix(b"\r\n").ok_or(Invalid)
    }

    /// Refuses a request as soon as it is known to be too long, before its bytes have come.
    fn take(&mut self, count: usize) -> Result<&'a [u8], Unreadable> {
        let (start, end) = (self.at, self.at + count);
        if end > LONGEST_REQUEST {
            return Err(Invalid);
        }
        self.at = end;
        self.input.get(start..end).ok_or(Incomplete)
    }
}

fn number(text: &[u8], most: usize) -> Result<usize, Unreadable> {
    let number = wire::integer(text).and_then(|number| usize::try_from(number).ok());
    number.filter(|&number| number <= most).ok_or(Invalid)
}
