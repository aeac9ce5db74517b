//! What a running check tells the grader, picked out from what the answer prints.

use super::diagnostics::shorten;
use crate::digest::hex;
use crate::error::Result;
use crate::sandbox::CAN_OBSERVE;
use crate::trace::Step;
use crate::verdict::{Evidence, Location};

const MOST_TEXT: usize = 4 * 1024;

/// The grader's end of the conversation that `docs/architecture.md` describes.
pub struct Records {
    /// Starts every record. The answer cannot read or guess it.
    mark: String,
    /// Sent back only once the check has run to its end.
    proof: String,
    /// Received, and not yet a whole line.
    pub unread: Vec<u8>,
    scanned: usize,
    printed: Vec<u8>,
    pub ending: Option<Ending>,
    evidence: Evidence,
}

pub enum Ending {
    Passed,
    Failed { diagnosis: String },
    Panicked,
}

pub enum Request {
    UntilAsleep,
    UntilIdle,
    Listen,
    Connect { port: u16 },
}

impl Records {
    pub fn new() -> Result<Self> {
        let mut secrets = [0; 32];
        getrandom::fill(&mut secrets).map_err(|error| std::io::Error::other(error.to_string()))?;
        Ok(Self {
            mark: hex(&secrets[..16]),
            proof: hex(&secrets[16..]),
            unread: Vec::new(),
            scanned: 0,
            printed: Vec::new(),
            ending: None,
            evidence: Evidence::default(),
        })
    }

    /// The line that tells the program which check to run.
    pub fn order(&self, check: &str) -> String {
        let assistance = if CAN_OBSERVE { "assisted" } else { "alone" };
        format!("{} {} {assistance} {check}\n", self.mark, self.proof)
    }

    pub fn bytes_printed(&self) -> usize {
        self.printed.len() + self.unread.len()
    }

    /// Reads the whole lines in `unread`, and gives the requests among them.
    pub fn read(&mut self) -> Vec<Request> {
        let newest_line_end = self.unread[self.scanned..].iter().rposition(|&byte| byte == b'\n');
        let end = newest_line_end.map_or(0, |position| self.scanned + position + 1);
        let lines: Vec<u8> = self.unread.drain(..end).collect();
        self.scanned = self.unread.len();

        let lines = String::from_utf8_lossy(&lines);
        let mark = format!("{} ", self.mark);
        let mut pieces = lines.split(&mark);
        self.printed.extend(pieces.next().unwrap_or_default().as_bytes());
        let mut requests = Vec::new();
        for piece in pieces {
            let (record, printed) = piece.split_once('\n').unwrap_or((piece, ""));
            self.printed.extend(printed.as_bytes());
            requests.extend(self.take(record));
        }
        requests
    }

    fn take(&mut self, record: &str) -> Option<Request> {
        let (kind, text) = record.split_once(' ').filter(|_| self.ending.is_none())?;
        let text = shorten(text.replace('\u{1e}', "\n"), MOST_TEXT);
        let evidence = &mut self.evidence;
        match kind {
            "ask" => return Request::parse(&text),
            "step" if evidence.trace.len() < 1000 => evidence.trace.extend(Step::parse(&text)),
            "detail" => evidence.detail = text,
            "location" => evidence.location = parse_location(&text),
            "actual" => evidence.values.get_or_insert_default().actual = text,
            "expected" => evidence.values.get_or_insert_default().expected = text,
            "failed" => self.ending = Some(Ending::Failed { diagnosis: text }),
            "panicked" => self.ending = Some(Ending::Panicked),
            "passed" if text == self.proof => self.ending = Some(Ending::Passed),
            _ => {}
        }
        None
    }

    pub fn finish(mut self) -> (Option<Ending>, Evidence) {
        self.printed.append(&mut self.unread);
        let output = String::from_utf8_lossy(&self.printed);
        let hint =
            "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n";
        let output = shorten(without_thread_ids(output.replace(hint, "").trim()), MOST_TEXT);
        (self.ending, Evidence { output, ..self.evidence })
    }
}

impl Request {
    fn parse(text: &str) -> Option<Self> {
        Some(match text {
            "asleep" => Self::UntilAsleep,
            "idle" => Self::UntilIdle,
            "listen" => Self::Listen,
            _ => Self::Connect { port: text.strip_prefix("connect ")?.parse().ok()? },
        })
    }
}

/// A panic names its thread's id, which would make two equal runs differ.
fn without_thread_ids(output: &str) -> String {
    let mut pieces = output.split("' (");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(')') {
            Some(rest) => text.extend(["'", rest]),
            None => text.extend(["' (", piece]),
        }
    }
    text
}

/// Keeps only a place in the checks: one in the probe kit would help nobody.
fn parse_location(text: &str) -> Option<Location> {
    let mut parts = text.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    let file = parts.next()?.replace('\\', "/");
    (file.starts_with("exercises/") || file.starts_with("solutions/")).then_some(Location {
        file,
        line,
        column,
    })
}
