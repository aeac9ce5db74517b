//! The check's end of its conversation with the grader, which
//! `docs/architecture.md` describes.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, mpsc};
use std::time::Duration;
use std::{panic, process, thread};

use crate::failure::Failure;
use crate::os::{self, Reply};
use crate::{lock, session, trace};

static GRADER: OnceLock<Grader> = OnceLock::new();

pub(crate) struct Grader {
    /// Starts every record, to tell it from what the answer prints.
    mark: String,
    /// Whether the grader can see this process's threads and send it sockets.
    assists: bool,
    has_failed: AtomicBool,
    replies: Mutex<mpsc::Receiver<Reply>>,
}

pub(crate) fn connected() -> Option<&'static Grader> {
    GRADER.get()
}

pub(crate) fn assisting() -> Option<&'static Grader> {
    connected().filter(|grader| grader.assists)
}

/// Runs the one check that the grader asks for, and ends the process.
pub fn serve(checks: &[(&str, fn())]) -> ! {
    // This drains the secrets before any of the answer's code has run.
    let mut order = String::new();
    io::stdin().read_line(&mut order).expect("the grader sends an order");
    let [mark, proof, assistance, name] = order.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("this program is for the grader to run");
    };
    let &(_, check) = checks.iter().find(|check| check.0 == name).expect("the check exists");
    os::reserve_descriptors();
    let (reply_sender, replies) = mpsc::channel();
    let grader = GRADER.get_or_init(|| Grader {
        mark: mark.to_owned(),
        assists: assistance == "assisted",
        has_failed: AtomicBool::new(false),
        replies: Mutex::new(replies),
    });

    let proof = proof.to_owned();
    let run = move || match panic::catch_unwind(check) {
        Ok(()) if !grader.has_failed.load(Ordering::SeqCst) => grader.finish(&[("passed", &proof)]),
        // The thread that failed it is on its way to say so.
        Ok(()) => {}
        Err(_payload) => grader.finish(&[("panicked", "")]),
    };
    thread::Builder::new().name("check".into()).spawn(run).expect("a thread can start");

    while let Some(reply) = os::receive_reply() {
        let _ = reply_sender.send(reply);
    }
    // The grader hangs up to ask a stuck check for its last words.
    grader.report_failure(&session::stuck())
}

impl Grader {
    /// Asks for something that only the grader can see or do.
    pub(crate) fn ask(&self, request: &str) -> Reply {
        self.ask_repeatedly(request, 1).remove(0)
    }

    /// Sends all the requests before it waits, as each wait gives up the core.
    pub(crate) fn ask_repeatedly(&self, request: &str, times: usize) -> Vec<Reply> {
        let replies = lock(&self.replies);
        self.send(&mut io::stdout().lock(), &vec![("ask", request); times]);
        // A wait without a timeout would look like part of a deadlock.
        let next = |_| replies.recv_timeout(Duration::from_secs(3600)).expect("the grader replies");
        (0..times).map(next).collect()
    }

    pub(crate) fn report_failure(&self, failure: &Failure) -> ! {
        // Before anything that the answer could block, such as the lock on stdout.
        self.has_failed.store(true, Ordering::SeqCst);
        let location = failure.location.map(ToString::to_string);
        let mut records = Vec::new();
        records.extend(failure.detail.as_deref().map(|detail| ("detail", detail)));
        records.extend(location.as_deref().map(|location| ("location", location)));
        if let Some((actual, expected)) = &failure.values {
            records.extend([("actual", actual.as_str()), ("expected", expected.as_str())]);
        }
        records.push(("failed", failure.diagnosis));
        self.finish(&records)
    }

    fn finish(&self, records: &[(&str, &str)]) -> ! {
        // Both locks are held to the end, so that only one ending is reported
        // and no other thread prints into the middle of it.
        let mut stdout = io::stdout().lock();
        let _stderr = io::stderr().lock();
        let steps = trace::steps();
        let steps: Vec<_> = steps.iter().map(|step| ("step", step.as_str())).collect();
        self.send(&mut stdout, &steps);
        // One short write each, which nothing can split.
        for record in records {
            self.send(&mut stdout, &[*record]);
        }
        process::exit(0)
    }

    fn send(&self, stdout: &mut io::StdoutLock<'_>, records: &[(&str, &str)]) {
        let mut lines = String::new();
        for (kind, text) in records {
            let text = text.replace('\n', "\u{1e}");
            let _ = writeln!(lines, "{} {kind} {text}", self.mark);
        }
        // Nobody is left to tell if the grader has gone.
        let _ = stdout.write_all(lines.as_bytes());
    }
}
