//! Running one test in a process of its own, and reaching its verdict.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, io};

use super::attempt::Attempt;
use super::ending::{Run, Stop};
use super::harness::Harness;
use super::monitor::{Finding, Monitor, TICK, Until};
use super::records::{Records, Request};
use super::scratch::Scratch;
use super::sockets::Sockets;
use crate::course::{Check, Test};
use crate::error::Result;
use crate::parallel::Cancel;
use crate::sandbox::{
    self, CAN_OBSERVE, CHECK_DISK, Limit, OUTPUT, Policy, Process, Received, Role,
};
use crate::verdict::Verdict;

/// How long a stuck check gets to say what it was waiting for.
const LAST_WORDS: Duration = Duration::from_secs(3);

impl Attempt<'_> {
    pub fn run_test(&self, harness: &Harness, check: &Check, test: &Test) -> Result<Verdict> {
        if let Some(verdict) = harness.left_out(check.side) {
            return Ok(verdict.clone());
        }
        let grader = self.grader;
        let mut run = {
            let _turn = grader.turn(&grader.checks);
            self.run_once(harness, check, test)?
        };
        if run.stop == Some(Stop::Over(Limit::Wall)) {
            let _alone = grader.machine.write().unwrap();
            run = self.run_once(harness, check, test)?;
        }
        run.evidence.secret = harness.secret;
        Ok(run.verdict(test.time_limit))
    }

    fn run_once(&self, harness: &Harness, check: &Check, test: &Test) -> Result<Run> {
        let options = &self.grader.options;
        options.cancel.check()?;
        let scratch = Scratch::new_in(&self.slot.run())?;
        sandbox::lend(scratch.path(), options.confinement)?;
        let libraries = [&self.libraries.folder, &self.grader.toolchain.libraries];

        let mut command = Command::new(&harness.program);
        command.current_dir(scratch.path()).env_clear().env("MALLOC_ARENA_MAX", "2");
        command.envs(["TMPDIR", "TMP"].map(|name| (name, scratch.path())));
        command.env("LD_LIBRARY_PATH", env::join_paths(libraries).map_err(io::Error::other)?);
        let policy = Policy {
            role: Role::RunCheck,
            confinement: options.confinement,
            read: &[&harness.program, libraries[0], libraries[1]],
            write: &[scratch.path()],
        };

        let mut supervisor = Supervisor {
            process: Process::spawn(command, policy)?,
            records: Records::new()?,
            monitor: Monitor::new(test.time_limit),
            sockets: Sockets::default(),
            scratch: &scratch,
            cancel: &options.cancel,
        };
        supervisor.process.send(supervisor.records.order(&check.name).as_bytes());
        let stop = supervisor.watch(test.time_limit * if CAN_OBSERVE { 30 } else { 2 })?;
        if stop.is_some_and(Stop::means_stuck) {
            supervisor.hear_last_words()?;
        }
        let exit = supervisor.process.end()?;
        let (ending, evidence) = supervisor.records.finish();
        Ok(Run { stop, exit, ending, evidence })
    }
}

struct Supervisor<'a> {
    process: Process,
    records: Records,
    monitor: Monitor,
    sockets: Sockets,
    scratch: &'a Scratch,
    cancel: &'a Cancel,
}

impl Supervisor<'_> {
    /// Serves the check until it ends, or has to be stopped.
    fn watch(&mut self, wall_limit: Duration) -> Result<Option<Stop>> {
        let start = Instant::now();
        let mut disk_checked = start;
        loop {
            let ended = self.receive(self.monitor.until_next_sample())?;
            if ended || disk_checked.elapsed() > TICK * 5 {
                disk_checked = Instant::now();
                if self.over_disk_limit() {
                    return Ok(Some(Stop::Over(Limit::Disk)));
                }
            }
            if self.records.bytes_printed() > OUTPUT {
                return Ok(Some(Stop::Over(Limit::Output)));
            }
            if ended {
                return Ok(None);
            }
            if start.elapsed() > wall_limit {
                return Ok(Some(Stop::Over(Limit::Wall)));
            }
            if self.monitor.until_next_sample().is_zero() {
                match self.monitor.observe(self.process.sample()) {
                    Some(Finding::Deadlock) => return Ok(Some(Stop::Deadlock)),
                    Some(Finding::Over(limit)) => return Ok(Some(Stop::Over(limit))),
                    Some(Finding::Settled(yes)) => self.process.send(if yes { b"y" } else { b"n" }),
                    None => {}
                }
            }
        }
    }

    fn hear_last_words(&mut self) -> Result<()> {
        self.process.hang_up();
        let start = Instant::now();
        while !self.receive(TICK)?
            && start.elapsed() < LAST_WORDS
            && self.records.bytes_printed() <= OUTPUT
        {}
        Ok(())
    }

    /// Takes in what the check has sent, and says whether it has ended.
    fn receive(&mut self, timeout: Duration) -> Result<bool> {
        self.cancel.check()?;
        let received = self.process.receive(&mut self.records.unread, timeout)?;
        for request in self.records.read() {
            self.monitor.served_a_request();
            self.serve(request)?;
        }
        Ok(received == Received::Closed || self.records.ending.is_some())
    }

    fn serve(&mut self, request: Request) -> Result<()> {
        match request {
            Request::UntilAsleep => self.monitor.begin_wait(Until::Asleep),
            Request::UntilIdle => self.monitor.begin_wait(Until::Idle),
            Request::Listen => match self.sockets.listen()? {
                Some(listener) => self.process.send_listener(listener),
                None => self.process.send(b"n"),
            },
            Request::Connect { port } => match self.sockets.connect(port) {
                Some(stream) => self.process.send_stream(&stream),
                None => self.process.send(b"n"),
            },
        }
        Ok(())
    }

    fn over_disk_limit(&self) -> bool {
        let deleted = self.process.deleted_file_bytes();
        self.scratch.bytes_used().is_none_or(|bytes| bytes + deleted > CHECK_DISK)
    }
}
