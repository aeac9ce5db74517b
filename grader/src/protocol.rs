//! The conversation between the grader and a running check.
//!
//! The kit compiles this very file, so there it uses `std` alone. The check greets the
//! grader and reads its [`Order`]. From then on it sends [`Record`]s, in among
//! whatever the answer prints, and gets one byte back for each [`Request`].

use std::str::FromStr;
use std::sync::Arc;

/// A course may be graded by a grader from another release, so raise this with
/// any change to what is sent. The kit of version 1 sends no greeting.
pub const VERSION: u32 = 4;
/// The first line that a check prints is this, and then its version.
pub const GREETING: &str = "wakelab kit ";

/// The diagnosis of a stuck check that gave none of its own.
pub const NEVER_FINISHED: &str = "The check never finished. Look for a wake that is never sent, a \
    lock that is never released, or a loop that never ends.";

/// How the panic begins with which `std` aborts, if a destructor panics during an unwind.
pub const SECOND_PANIC: &str = "panic in a destructor";

/// How many places a [`Stand`] has: a line, and those that called it.
pub const MOST_PLACES: usize = 3;

/// The replies to a request.
pub const YES: u8 = b'y';
pub const NO: u8 = b'n';

/// Comes before the mark of each record, so that plain output is quick to pass over.
pub const RECORD_START: char = '\u{1e}';
const BETWEEN_FIELDS: char = '\u{1f}';
const LINE_BREAK: char = '\u{1c}';

/// Which check to run. It is read before any of the answer's code runs.
#[derive(Default)]
pub struct Order {
    /// Starts every record. The answer cannot read or guess it.
    pub mark: String,
    /// Sent back only once the check has run to its end.
    pub proof: String,
    /// Whether the grader can answer a [`Request`] on this system. If not, the check times itself.
    pub assisted: bool,
    /// The time limit.
    pub seconds: u64,
    pub check: String,
    /// The end of the path of the folder that holds the answer's files.
    pub answer_folder: String,
    /// False if the answer cannot be loading any atomic itself.
    pub answer_has_loads: bool,
    /// Whether to keep every step, with its line, however long that takes.
    pub is_for_a_trace: bool,
}

#[derive(Debug, PartialEq)]
pub enum Record {
    /// The check is about to call the answer. A failure before this is the machine's.
    Started,
    Ask(Request),
    /// A check that times itself has first been found to need no core of its own.
    Rests,
    Overdue(Overdue),
    Step(Step),
    Move(Move),
    /// Also comes after the ending, from each thread that the grader signals: with `SIGURG`
    /// if it saw that thread running, and else with `SIGWINCH`.
    Stand(Stand),
    Panic(Panic),
    /// When the check failed, the system refused it a thread or a file, in these words.
    Refused(String),
    Ended(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    UntilAsleep,
    UntilIdle,
    Listen,
    Connect { port: u16 },
}

/// Why a check that times itself should be cut off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overdue {
    Busy,
    Asleep,
    /// One run of a race's scene does not end, whatever time the check has left.
    InAScene,
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    Passed { proof: String },
    Failed(Failure),
    Panicked,
}

/// A panic on any thread. The check may well have gone on.
#[derive(Debug, PartialEq)]
pub struct Panic {
    pub message: String,
    /// Empty where it is not known.
    pub file: String,
}

#[derive(Debug, Default, PartialEq)]
pub struct Failure {
    pub diagnosis: String,
    pub detail: String,
    /// The actual value, then the expected one.
    pub values: Option<(String, String)>,
    /// A file, a line and a column.
    pub location: Option<(String, usize, usize)>,
    /// It could not go on, so where its threads stand is of interest.
    pub is_stuck: bool,
}

#[derive(Debug, PartialEq)]
pub struct Step {
    pub number: u64,
    pub lane: Arc<str>,
    pub event: Event,
    /// A file within the answer's folder, and a line.
    pub place: Option<(String, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// `by` is the lane of a thread, such as a worker.
    Poll {
        waker: u32,
        by: Option<Arc<str>>,
    },
    Pending,
    Ready,
    Wake {
        waker: u32,
        from: Arc<str>,
    },
    Clone {
        waker: u32,
    },
    /// A clone is used up or dropped.
    Release {
        waker: u32,
    },
    Drop,
    Note(String),
}

/// One row of the story of a race.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub lane: usize,
    /// Empty for a thread that is no party of the check.
    pub party: String,
    pub act: Act,
    /// Within the answer's folder. Empty where the act has no place.
    pub file: String,
    pub line: usize,
}

/// What a thread did in one [`Move`], on the way to the end of a race.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    in_the_grader,
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Act {
    Runs,
    Unlocks,
    Waits,
    StoresUnseen,
    LoadsOld,
    Pauses,
    /// Does its part, in which no line of the answer is run.
    Acts,
}

impl Act {
    /// Each is sent as its place here.
    const ALL: [Self; 7] = [
        Self::Runs,
        Self::Unlocks,
        Self::Waits,
        Self::StoresUnseen,
        Self::LoadsOld,
        Self::Pauses,
        Self::Acts,
    ];
}

/// Where a thread is in the answer.
#[derive(Debug, PartialEq)]
pub struct Stand {
    pub doing: Doing,
    /// Files within the answer's folder, and lines, from the innermost out. There may be none.
    pub places: Vec<(String, usize)>,
}

/// The state in which a thread was found at the end, in the order of how much each explains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(
    in_the_grader,
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Doing {
    Panicking,
    Crashing,
    TakingItsOwnLock,
    TakingALock,
    Running,
    Sleeping,
    Waiting,
    /// A task, which has no thread while it waits. The grader finds it in a trace.
    Pending,
}

impl Doing {
    /// Those that a check sends, each as its place here.
    const ALL: [Self; 7] = [
        Self::Panicking,
        Self::Crashing,
        Self::TakingItsOwnLock,
        Self::TakingALock,
        Self::Running,
        Self::Sleeping,
        Self::Waiting,
    ];
}

impl Order {
    pub fn to_line(&self) -> String {
        let Self { mark, proof, assisted, check, answer_folder, .. } = self;
        let Self { answer_has_loads, is_for_a_trace, seconds, .. } = self;
        line(&[
            mark,
            proof,
            assisted,
            check,
            answer_folder,
            answer_has_loads,
            is_for_a_trace,
            seconds,
        ])
    }

    pub fn from_line(line: &str) -> Option<Self> {
        let fields = &mut Fields::of(line);
        Some(Self {
            mark: fields.next()?,
            proof: fields.next()?,
            assisted: fields.next()?,
            check: fields.next()?,
            answer_folder: fields.next()?,
            answer_has_loads: fields.next()?,
            is_for_a_trace: fields.next()?,
            seconds: fields.next()?,
        })
    }
}

impl Record {
    pub fn to_line(&self) -> String {
        match self {
            Self::Started => line(&[&"started"]),
            Self::Rests => line(&[&"rests"]),
            Self::Overdue(Overdue::Busy) => line(&[&"busy too long"]),
            Self::Overdue(Overdue::Asleep) => line(&[&"asleep too long"]),
            Self::Overdue(Overdue::InAScene) => line(&[&"in a scene too long"]),
            Self::Ask(Request::UntilAsleep) => line(&[&"asleep"]),
            Self::Ask(Request::UntilIdle) => line(&[&"idle"]),
            Self::Ask(Request::Listen) => line(&[&"listen"]),
            Self::Ask(Request::Connect { port }) => line(&[&"connect", port]),
            Self::Step(Step { number, lane, event, place }) => {
                let (file, row) = &place.clone().unwrap_or_default();
                let step = |event: &[&dyn ToString]| {
                    line(&[&[&"step" as &dyn ToString, number, lane, file, row], event].concat())
                };
                match event {
                    Event::Poll { waker, by } => {
                        step(&[&"poll", waker, &by.as_deref().unwrap_or("")])
                    }
                    Event::Pending => step(&[&"pending"]),
                    Event::Ready => step(&[&"ready"]),
                    Event::Wake { waker, from } => step(&[&"wake", waker, from]),
                    Event::Clone { waker } => step(&[&"clone", waker]),
                    Event::Release { waker } => step(&[&"release", waker]),
                    Event::Drop => step(&[&"drop"]),
                    Event::Note(text) => step(&[&"note", text]),
                }
            }
            Self::Move(Move { lane, party, act, file, line: row }) => {
                line(&[&"move", lane, party, &(*act as usize), file, row])
            }
            Self::Stand(Stand { doing, places }) => {
                let doing = *doing as usize;
                let mut fields: Vec<&dyn ToString> = vec![&"stand", &doing];
                places.iter().for_each(|(file, row)| fields.extend([file as &dyn ToString, row]));
                line(&fields)
            }
            Self::Panic(Panic { message, file }) => line(&[&"panic", message, file]),
            Self::Refused(error) => line(&[&"refused", error]),
            Self::Ended(Ending::Passed { proof }) => line(&[&"passed", proof]),
            Self::Ended(Ending::Panicked) => line(&[&"panicked"]),
            Self::Ended(Ending::Failed(Failure {
                diagnosis,
                detail,
                values,
                location,
                is_stuck,
            })) => {
                let compares = values.is_some();
                let (actual, expected) = &values.clone().unwrap_or_default();
                let (file, row, column) = &location.clone().unwrap_or_default();
                line(&[
                    &"failed", diagnosis, detail, &compares, actual, expected, file, row, column,
                    is_stuck,
                ])
            }
        }
    }

    pub fn from_line(line: &str) -> Option<Self> {
        let fields = &mut Fields::of(line);
        Some(match fields.word()? {
            "started" => Self::Started,
            "rests" => Self::Rests,
            "busy too long" => Self::Overdue(Overdue::Busy),
            "asleep too long" => Self::Overdue(Overdue::Asleep),
            "in a scene too long" => Self::Overdue(Overdue::InAScene),
            "asleep" => Self::Ask(Request::UntilAsleep),
            "idle" => Self::Ask(Request::UntilIdle),
            "listen" => Self::Ask(Request::Listen),
            "connect" => Self::Ask(Request::Connect { port: fields.next()? }),
            "step" => Self::Step(fields.step()?),
            "move" => Self::Move(fields.race_move()?),
            "stand" => Self::Stand(fields.stand()?),
            "panic" => Self::Panic(Panic { message: fields.next()?, file: fields.next()? }),
            "refused" => Self::Refused(fields.next()?),
            "passed" => Self::Ended(Ending::Passed { proof: fields.next()? }),
            "panicked" => Self::Ended(Ending::Panicked),
            "failed" => Self::Ended(Ending::Failed(fields.failure()?)),
            _ => return None,
        })
    }
}

fn line(fields: &[&dyn ToString]) -> String {
    let mut line = String::new();
    for field in fields {
        let text =
            field.to_string().replace([RECORD_START, BETWEEN_FIELDS, LINE_BREAK], "\u{fffd}");
        line.extend(text.chars().map(|c| if c == '\n' { LINE_BREAK } else { c }));
        line.push(BETWEEN_FIELDS);
    }
    line + "\n"
}

struct Fields<'a>(std::str::Split<'a, char>);

impl<'a> Fields<'a> {
    fn of(line: &'a str) -> Self {
        Self(line.split(BETWEEN_FIELDS))
    }

    fn word(&mut self) -> Option<&'a str> {
        self.0.next()
    }

    fn next<T: FromStr>(&mut self) -> Option<T> {
        self.word()?.replace(LINE_BREAK, "\n").parse().ok()
    }

    fn step(&mut self) -> Option<Step> {
        let (number, lane) = (self.next()?, self.next::<String>()?.into());
        let place = Some((self.next()?, self.next()?)).filter(|&(_, row)| row > 0);
        let event = match self.word()? {
            "poll" => {
                let (waker, by): (_, String) = (self.next()?, self.next()?);
                Event::Poll { waker, by: (!by.is_empty()).then(|| by.into()) }
            }
            "pending" => Event::Pending,
            "ready" => Event::Ready,
            "wake" => Event::Wake { waker: self.next()?, from: self.next::<String>()?.into() },
            "clone" => Event::Clone { waker: self.next()? },
            "release" => Event::Release { waker: self.next()? },
            "drop" => Event::Drop,
            "note" => Event::Note(self.next()?),
            _ => return None,
        };
        Some(Step { number, lane, event, place })
    }

    fn race_move(&mut self) -> Option<Move> {
        let (lane, party, act) =
            (self.next()?, self.next()?, *Act::ALL.get(self.next::<usize>()?)?);
        Some(Move { lane, party, act, file: self.next()?, line: self.next()? })
    }

    fn stand(&mut self) -> Option<Stand> {
        let doing = *Doing::ALL.get(self.next::<usize>()?)?;
        let places = std::iter::from_fn(|| self.next().zip(self.next())).collect();
        Some(Stand { doing, places })
    }

    fn failure(&mut self) -> Option<Failure> {
        let (diagnosis, detail, compares): (_, _, bool) =
            (self.next()?, self.next()?, self.next()?);
        let values = compares.then_some((self.next()?, self.next()?));
        let location: (String, _, _) = (self.next()?, self.next()?, self.next()?);
        let location = (!location.0.is_empty()).then_some(location);
        Some(Failure { diagnosis, detail, values, location, is_stuck: self.next()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_record_is_one_line_that_reads_back_the_same() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let mut text = || -> String {
            let letters = ['a', ' ', '\n', '\t', '\r', '\\', ':', 'é'];
            (0..rng.usize(1..9)).map(|_| letters[rng.usize(..letters.len())]).collect()
        };
        for number in 0..200 {
            let events = [
                Event::Poll { waker: 1, by: None },
                Event::Poll { waker: 1, by: Some(text().into()) },
                Event::Clone { waker: 3 },
                Event::Release { waker: 4 },
                Event::Pending,
                Event::Ready,
                Event::Wake { waker: 2, from: text().into() },
                Event::Drop,
                Event::Note(text()),
            ];
            let steps = events.map(|event| {
                let place = (number % 2 == 0).then(|| (text(), 5));
                Record::Step(Step { number, lane: text().into(), event, place })
            });
            let requests = [
                Request::UntilAsleep,
                Request::UntilIdle,
                Request::Listen,
                Request::Connect { port: 9 },
            ];
            let (values, location) = (Some((text(), String::new())), Some((text(), 3, 4)));
            let endings = [
                Ending::Passed { proof: text() },
                Ending::Panicked,
                Ending::Failed(Failure::default()),
                Ending::Failed(Failure {
                    diagnosis: text(),
                    detail: text(),
                    values,
                    location,
                    is_stuck: true,
                }),
            ];
            let panic = Record::Panic(Panic { message: text(), file: text() });
            let act = Act::ALL[number as usize % Act::ALL.len()];
            let race = Record::Move(Move { lane: 1, party: text(), act, file: text(), line: 7 });
            let doing = Doing::ALL[number as usize % Doing::ALL.len()];
            let stand =
                Record::Stand(Stand { doing, places: vec![(text(), 4); number as usize % 3] });
            let overdue = [Overdue::Busy, Overdue::Asleep, Overdue::InAScene][number as usize % 3];
            let others = [
                Record::Started,
                Record::Rests,
                Record::Overdue(overdue),
                panic,
                race,
                stand,
                Record::Refused(text()),
            ];
            let records = steps.into_iter().chain(requests.map(Record::Ask));
            for record in records.chain(endings.map(Record::Ended)).chain(others) {
                let line = record.to_line();
                assert_eq!(line.find('\n'), Some(line.len() - 1));
                assert_eq!(Record::from_line(&line), Some(record));
            }
        }
    }
}
