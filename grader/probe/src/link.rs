//! The check's end of its conversation with the grader.

use std::io::{self, Write as _};
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, mpsc};
use std::time::Duration;
use std::{process, thread};

use crate::lock;
use crate::os::{self, Reply};
use crate::protocol::{
    Doing, Ending, Failure, Order, Panic, RECORD_START, Record, Request, SECOND_PANIC, Stand,
};
use crate::stand::PanicSite;
use crate::trace::{self, Detail};

/// More kinds of panic than any check provokes.
const MOST_PANICS: usize = 32;

static LINK: OnceLock<Link> = OnceLock::new();

pub(crate) struct Link {
    order: Order,
    /// Written beforehand, since a stack can overflow inside the allocator, with its lock held.
    news_of_a_crash: String,
    has_failed: AtomicBool,
    /// Keeps the timekeeper's records out of the middle of the ending.
    telling_time: Mutex<()>,
    replies: Mutex<mpsc::Receiver<Reply>>,
    panics: Mutex<Vec<(Panic, Option<PanicSite>)>>,
}

/// Nothing under plain `cargo test`.
pub(crate) fn to_grader() -> Option<&'static Link> {
    LINK.get()
}

/// The link, where the grader can see this process's threads and send it sockets.
pub(crate) fn to_assistant() -> Option<&'static Link> {
    to_grader().filter(|link| link.order.assisted)
}

impl Link {
    pub(crate) fn open(order: Order, replies: mpsc::Receiver<Reply>) -> &'static Self {
        let (has_failed, replies) = (AtomicBool::new(false), Mutex::new(replies));
        let crash = Record::Stand(Stand { doing: Doing::Crashing, places: Vec::new() });
        LINK.get_or_init(|| Self {
            news_of_a_crash: lines(&order, [crash]),
            order,
            has_failed,
            replies,
            telling_time: Mutex::default(),
            panics: Mutex::default(),
        })
    }

    pub(crate) fn answer_folder(&self) -> &str {
        &self.order.answer_folder
    }

    pub(crate) fn answer_has_loads(&self) -> bool {
        self.order.answer_has_loads
    }

    pub(crate) fn detail(&self) -> Detail {
        if self.order.is_for_a_trace { Detail::Full } else { Detail::Brief }
    }

    pub(crate) fn ask(&self, request: Request) -> Reply {
        self.ask_repeatedly(request, 1).remove(0)
    }

    /// Sends all the requests before it waits, as each wait gives up the core.
    pub(crate) fn ask_repeatedly(&self, request: Request, times: usize) -> Vec<Reply> {
        probe_scheduler::unscheduled(|| {
            let replies = lock(&self.replies);
            self.send((0..times).map(|_| Record::Ask(request)));
            // A wait without a timeout would look like part of a deadlock.
            let hour = Duration::from_secs(3600);
            (0..times).map(|_| replies.recv_timeout(hour).expect("the grader replies")).collect()
        })
    }

    /// Keeps a panic for the ending.
    pub(crate) fn saw_panic(&self, message: &str, location: Option<&Location<'_>>) {
        let file = location.map_or("", Location::file).to_owned();
        let panic = Panic { message: message.chars().take(1000).collect(), file };
        let mut panics = lock(&self.panics);
        if panics.len() < MOST_PANICS && panics.iter().all(|known| known.0 != panic) {
            panics.push((panic, location.and_then(|at| PanicSite::of(at, self.answer_folder()))));
        }
        drop(panics);
        // No signal handler will report them.
        if !self.order.assisted && message.starts_with(SECOND_PANIC) {
            self.send_unlocked(self.take_panics());
        }
    }

    pub(crate) fn take_panics(&self) -> Vec<Record> {
        let mut records = Vec::new();
        let panics = std::mem::take(&mut *lock(&self.panics));
        for (panic, site) in panics {
            records.push(Record::Panic(panic));
            records.extend(site.map(|site| Record::Stand(site.into_stand(self.answer_folder()))));
        }
        records
    }

    pub(crate) fn has_seen_a_panic(&self) -> bool {
        !lock(&self.panics).is_empty()
    }

    /// Returns if another thread has failed the check, and is on its way to say so.
    pub(crate) fn pass(&self) {
        if !self.has_failed.load(Ordering::SeqCst) {
            self.finish(Vec::new(), Ending::Passed { proof: self.order.proof.clone() });
        }
    }

    pub(crate) fn fail(&self, failure: Failure) -> ! {
        self.fall_short(Ending::Failed(failure))
    }

    pub(crate) fn fall_short(&self, ending: Ending) -> ! {
        // Before anything that the answer could block, such as the lock on stdout.
        self.has_failed.store(true, Ordering::SeqCst);
        let mut records = self.take_panics();
        // The answer, or a library, may have been refused one of these in silence.
        let refusal = os::try_more_files().and(thread::Builder::new().spawn(|| ())).err();
        records.extend(refusal.map(|error| Record::Refused(error.to_string())));
        self.finish(records, ending)
    }

    fn finish(&self, mut records: Vec<Record>, ending: Ending) -> ! {
        // Both locks are held to the end, so that only one ending is reported
        // and no other thread prints into the middle of it.
        let _locks = (io::stdout().lock(), io::stderr().lock());
        let _silence = (!self.order.assisted).then(|| lock(&self.telling_time));
        records.extend(trace::steps(self.answer_folder()).into_iter().map(Record::Step));
        self.send(records);
        self.send([Record::Ended(ending)]);
        // The grader looks at what a failed check has used and where it stands, and then ends it.
        if self.order.assisted && self.has_failed.load(Ordering::SeqCst) {
            thread::sleep(Duration::from_secs(5));
        }
        process::exit(0)
    }

    pub(crate) fn send(&self, records: impl IntoIterator<Item = Record>) {
        // Nobody is left to tell if the grader has gone.
        let _ = io::stdout().write_all(lines(&self.order, records).as_bytes());
    }

    pub(crate) fn tell_time(&self, record: Record) {
        let _turn = lock(&self.telling_time);
        self.send_unlocked([record]);
    }

    /// For a signal handler or the timekeeper, since another thread may hold the lock on stdout for good.
    pub(crate) fn send_unlocked(&self, records: impl IntoIterator<Item = Record>) {
        os::write_unlocked(lines(&self.order, records).as_bytes());
    }

    /// Takes no lock and allocates nothing.
    pub(crate) fn tell_of_a_crash(&self) {
        os::write_unlocked(self.news_of_a_crash.as_bytes());
    }
}

fn lines(order: &Order, records: impl IntoIterator<Item = Record>) -> String {
    let marked = |record: Record| format!("{RECORD_START}{}{}", order.mark, record.to_line());
    records.into_iter().map(marked).collect()
}
