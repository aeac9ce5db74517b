//! What a running check tells the grader, picked out from what the answer prints.

use std::io::{self, BufRead as _};

use super::{Purpose, Test};
use crate::course::Layout;
use crate::digest::hex;
use crate::error::Result;
use crate::files::shorten;
use crate::limits::Resource;
use crate::protocol::{
    Ending, Failure, GREETING, Move, Order, Overdue, Panic, RECORD_START, Record, Request, Stand,
    Step,
};
use crate::sandbox;
use crate::verdict::{Location, Observed, Values};

const MOST_TEXT: usize = 4 * 1024;
/// Of steps, moves and panics. The kit sends fewer.
const MOST_RECORDS: usize = 12_000;

/// The grader's end of the conversation that `protocol` defines.
pub struct Records {
    pub order: Order,
    /// Received, and not yet a whole line.
    pub unread: Vec<u8>,
    /// What a check that times itself has said.
    pub has_rested: bool,
    pub overdue: Option<Overdue>,
    scanned: usize,
    printed: Vec<u8>,
    heard: Heard,
}

/// All that a check has sent and printed.
#[derive(Default)]
pub struct Heard {
    /// The version of the protocol in the check's greeting.
    pub kit: Option<u32>,
    pub started: bool,
    /// What the check said of its own end. A pass has been proven.
    pub ending: Option<Ending>,
    pub panics: Vec<Panic>,
    /// The order of events that led to its end, if a race did.
    pub race: Vec<Move>,
    pub steps: Vec<Step>,
    pub stands: Vec<Stand>,
    /// What the kit itself was refused.
    pub refused: Option<Resource>,
    pub observed: Observed,
}

impl Records {
    pub fn new(Test { program, name, purpose, time_limit, .. }: Test<'_>) -> Result<Self> {
        let mut secrets = [0; 32];
        getrandom::fill(&mut secrets).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self::after(Order {
            mark: hex(&secrets[..16]),
            proof: hex(&secrets[16..]),
            assisted: !sandbox::is_portable(),
            seconds: time_limit.as_secs(),
            check: name.to_owned(),
            answer_folder: program.answer_folder.clone(),
            answer_has_loads: program.answer_has_loads,
            is_for_a_trace: purpose == Purpose::Trace,
        }))
    }

    fn after(order: Order) -> Self {
        Self {
            order,
            unread: Vec::new(),
            has_rested: false,
            overdue: None,
            scanned: 0,
            printed: Vec::new(),
            heard: Heard::default(),
        }
    }

    pub fn bytes_printed(&self) -> usize {
        self.printed.len() + self.unread.len()
    }

    pub fn stands(&self) -> &[Stand] {
        &self.heard.stands
    }

    /// A race shows where its threads went by itself.
    pub fn is_stuck_without_a_race(&self) -> bool {
        let Heard { ending, race, .. } = &self.heard;
        race.is_empty() && matches!(ending, Some(Ending::Failed(failure)) if failure.is_stuck)
    }

    pub fn has_ended(&self) -> bool {
        self.heard.ending.is_some()
    }

    pub fn has_passed(&self) -> bool {
        matches!(self.heard.ending, Some(Ending::Passed { .. }))
    }

    /// Reads the whole lines in `unread`, and gives the requests among them.
    pub fn read(&mut self) -> Vec<Request> {
        // The grader is built without optimisation, so searches here are ones that `std` has compiled.
        if !self.unread[self.scanned..].contains(&b'\n') {
            self.scanned = self.unread.len();
            return Vec::new();
        }
        let end = self.unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let rest = self.unread.split_off(end);
        let lines = std::mem::replace(&mut self.unread, rest);
        self.scanned = self.unread.len();

        let lines = String::from_utf8_lossy(self.after_greeting(&lines));
        let mut pieces = lines.split(RECORD_START);
        self.printed.extend_from_slice(pieces.next().unwrap_or_default().as_bytes());
        let mut requests = Vec::new();
        for piece in pieces {
            let Some(marked) = piece.strip_prefix(&self.order.mark) else {
                self.printed.push(RECORD_START as u8);
                self.printed.extend_from_slice(piece.as_bytes());
                continue;
            };
            let (line, printed) = marked.split_once('\n').unwrap_or((marked, ""));
            self.printed.extend_from_slice(printed.as_bytes());
            requests.extend(Record::from_line(line).and_then(|record| self.take(record)));
        }
        requests
    }

    fn after_greeting<'a>(&mut self, mut lines: &'a [u8]) -> &'a [u8] {
        if self.heard.kit.is_none() && lines.starts_with(GREETING.as_bytes()) {
            let mut greeting = String::new();
            let _ = lines.read_line(&mut greeting);
            self.heard.kit = greeting.trim_start_matches(GREETING).trim().parse().ok();
        }
        lines
    }

    fn take(&mut self, record: Record) -> Option<Request> {
        let heard = &mut self.heard;
        match record {
            Record::Stand(stand) if heard.stands.len() < MOST_RECORDS => heard.stands.push(stand),
            Record::Stand(_) => {}
            _ if heard.ending.is_some() => {}
            Record::Started => heard.started = true,
            Record::Rests | Record::Overdue(_) if self.order.assisted => {}
            Record::Rests => self.has_rested = true,
            Record::Overdue(overdue) => self.overdue = Some(overdue),
            Record::Ask(request) => return Some(request),
            _ if heard.panics.len() + heard.race.len() + heard.steps.len() > MOST_RECORDS => {}
            Record::Step(step) => heard.steps.push(step),
            Record::Move(step) => heard.race.push(step),
            Record::Panic(panic) => heard.panics.push(panic),
            Record::Refused(error) => heard.refused = Resource::lacking_in(&error),
            Record::Ended(Ending::Passed { proof }) if proof != self.order.proof => {}
            Record::Ended(ending) => heard.ending = Some(ending),
        }
        None
    }

    pub fn finish(mut self) -> Heard {
        self.printed.append(&mut self.unread);
        let mut heard = self.heard;
        let output = shorten(&String::from_utf8_lossy(&self.printed), MOST_TEXT);
        let hint =
            "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n";
        heard.observed.output =
            without_thread_ids(output.replace(hint, "").trim_start_matches('\n').trim_end());

        if let Some(Ending::Failed(failure)) = &mut heard.ending {
            let Failure { diagnosis, detail, values, location, .. } = failure;
            *diagnosis = shorten(diagnosis, MOST_TEXT);
            heard.observed.detail = shorten(detail, MOST_TEXT);
            heard.observed.values = values.take().map(|(actual, expected)| Values {
                actual: shorten(&actual, MOST_TEXT),
                expected: shorten(&expected, MOST_TEXT),
            });
            heard.observed.location = location.take().and_then(in_the_checks);
        }
        heard
    }
}

impl Heard {
    pub fn shortage_mentioned(&self) -> Option<Resource> {
        let Observed { output, detail, values, .. } = &self.observed;
        let mut texts = vec![output, detail];
        texts.extend(values.iter().map(|values| &values.actual));
        texts.extend(self.panics.iter().map(|panic| &panic.message));
        texts.into_iter().find_map(|text| Resource::lacking_in(text))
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

/// A place in the kit would help nobody.
fn in_the_checks((file, line, column): (String, usize, usize)) -> Option<Location> {
    let file = shorten(&file, MOST_TEXT).replace('\\', "/");
    Layout::classify(&file).is_some().then_some(Location { file, line, column })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_found_however_the_output_around_them_is_cut_up() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut records = Records::after(Order {
                mark: "mark".into(),
                proof: "proof".into(),
                ..Order::default()
            });
            let Order { mark, proof, .. } = &records.order;
            let line =
                |mark: &str, record: Record| format!("{RECORD_START}{mark}{}", record.to_line());
            let passed = |proof: &str| Record::Ended(Ending::Passed { proof: proof.into() });
            let forged = line("guess", passed(proof));
            let sent = [
                format!("{GREETING}7\n"),
                line(mark, Record::Started),
                "é, with no line end".into(),
                line(mark, Record::Ask(Request::Listen)),
                forged.clone(),
                line(mark, passed("guess")),
                line(mark, Record::Ended(Ending::Panicked)),
                line(mark, passed(proof)),
            ];

            let mut requests = Vec::new();
            for piece in sent.concat().as_bytes().chunks(rng.usize(1..300)) {
                records.unread.extend(piece);
                requests.extend(records.read());
            }
            let heard = records.finish();
            assert_eq!(
                (heard.kit, heard.started, requests),
                (Some(7), true, vec![Request::Listen])
            );
            assert_eq!(heard.ending, Some(Ending::Panicked));
            assert_eq!(heard.observed.output, format!("é, with no line end{}", forged.trim()));
        }
    }
}
