//! An exercise's demo on an answer: built as the checks are, and then run or traced.

use std::ffi::OsString;
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use super::compile::{AS_A_CHECK, Manner, Program};
use super::phases::Phases;
use super::request::Request;
use super::run::{Purpose, Test};
use super::{judge, run};
use crate::course::Layout;
use crate::error::Result;
use crate::fault::Fault;
use crate::files::Sources;
use crate::verdict::{Stop, Verdict};

/// How long a traced demo may compute, and how long it may sleep.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Ctrl-C reaches the demo too, and a server may then want to finish its work.
const TIME_TO_STOP: Duration = Duration::from_secs(6);
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy)]
pub struct Demo<'a> {
    pub request: Request<'a>,
    pub source: &'a str,
    pub arguments: &'a [OsString],
}

impl Demo<'_> {
    /// The answer and the demo, by their paths in the exercise's folder.
    pub fn sources(&self) -> Sources {
        let in_src = |(file, text): (&String, &String)| (format!("src/{file}"), text.clone());
        let demo = (Layout::DEMO.to_owned(), self.source.to_owned());
        Sources(self.request.answer.0.iter().map(in_src).chain([demo]).collect())
    }

    /// Runs it on the grader's own terminal, with no limit, as `cargo run` would.
    pub(super) fn run(self, phases: &Phases) -> Result<Result<ExitStatus, Stop>> {
        self.with_program(phases, Manner::Plain, |program| {
            let mut command = Command::new(&program.path);
            program.lend_libraries_to(&mut command)?;
            let mut child = command
                .args(self.arguments)
                .spawn()
                .map_err(|error| Fault::unstarted("the demo", &error))?;
            let (cancel, mut last_wanted) = (&phases.machine.cancel, Instant::now());
            while child.try_wait()?.is_none() {
                if cancel.check().is_ok() {
                    last_wanted = Instant::now();
                } else if last_wanted.elapsed() > TIME_TO_STOP {
                    child.kill()?;
                }
                thread::sleep(TICK);
            }
            cancel.check()?;
            Ok(child.wait()?)
        })
    }

    /// Runs it as a check is run, and so never hangs.
    pub(super) fn trace(self, phases: &Phases) -> Result<Result<Verdict, Stop>> {
        self.with_program(phases, Manner::Traced, |program| {
            let (name, arguments) = (AS_A_CHECK, self.arguments);
            let test =
                Test { program, name, arguments, time_limit: TIME_LIMIT, purpose: Purpose::Trace };
            let findings = run::test(&phases.machine, test, 0)?;
            judge::verdict(
                findings,
                Request { answer: &self.sources(), ..self.request },
                TIME_LIMIT,
            )
        })
    }

    fn with_program<T>(
        self,
        Phases { machine, compiler, on_progress }: &Phases,
        manner: Manner,
        work: impl FnOnce(&Program) -> Result<T>,
    ) -> Result<Result<T, Stop>> {
        let build = compiler.build_demo(machine, self.request, self.source, manner, on_progress)?;
        match &build.result {
            Ok(program) => work(program).map(Ok),
            Err(reason) => Ok(Err(reason.clone())),
        }
    }
}
