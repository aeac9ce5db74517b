//! One run of one test: starting it, serving it, and ending it.

use std::process::Command;
use std::time::{Duration, Instant};

use super::Test;
use super::findings::{Cut, Findings};
use super::monitor::{Monitor, Sighting, TICK, Until};
use super::records::Records;
use super::sockets::Sockets;
use crate::error::Result;
use crate::fault::Fault;
use crate::limits::{CHECK_DISK, Limit, OUTPUT};
use crate::parallel::Permit;
use crate::pipeline::machine::Machine;
use crate::pipeline::scratch::{Scratch, Walk};
use crate::pipeline::trial::Usage;
use crate::protocol::{NO, Request, YES};
use crate::sandbox::{self, Policy, Process, Received, Role, Sample, Stall, Stopwatch, Vigil};

/// How long a stuck check gets to say what it was waiting for.
const LAST_WORDS: Duration = Duration::from_secs(3);
/// How often its threads are asked where they stand.
const MOST_QUESTIONS: usize = 30;

pub fn run(machine: &Machine, test: Test<'_>, core: Option<Permit<'_>>) -> Result<Findings> {
    let Test { program, time_limit, .. } = test;
    machine.cancel.check()?;
    let scratch = Scratch::new_in(&program.workroom)?;
    sandbox::lend(scratch.path(), machine.confinement)?;

    let mut command = Command::new(&program.path);
    command.args(test.arguments).current_dir(scratch.path());
    command.env_clear().env("MALLOC_ARENA_MAX", "2");
    command.envs(["TMPDIR", "TMP"].map(|name| (name, scratch.path())));
    program.lend_libraries_to(&mut command)?;
    let policy = Policy {
        role: Role::RunCheck { time_limit },
        confinement: machine.confinement,
        read: &[&program.path, &program.libraries[0], &program.libraries[1]],
        write: &[scratch.path()],
    };
    let process = Process::spawn(command, policy, None)
        .map_err(|error| Fault::unstarted("a check", &error))?;

    let mut supervisor = Supervisor {
        machine,
        process,
        records: Records::new(test)?,
        monitor: Monitor::new(time_limit),
        sockets: Sockets::default(),
        stopwatch: Stopwatch::start(),
        usage: Usage::default(),
        scratch: &scratch,
        core,
    };
    supervisor.process.send(supervisor.records.order.to_line().as_bytes())?;
    let cut = supervisor.watch(time_limit * 30)?;
    if cut.is_some_and(Cut::means_stuck) {
        supervisor.hear_last_words()?;
    }
    if program.has_lines && supervisor.records.is_stuck_without_a_race() {
        supervisor.ask_where_threads_stand()?;
    }
    let mut findings = supervisor.conclude(cut)?;
    findings.heard.observed.secret = program.secret;
    Ok(findings)
}

struct Supervisor<'a> {
    machine: &'a Machine,
    process: Process,
    records: Records,
    monitor: Monitor,
    sockets: Sockets,
    stopwatch: Stopwatch,
    usage: Usage,
    scratch: &'a Scratch,
    core: Option<Permit<'a>>,
}

impl Supervisor<'_> {
    /// Serves the check until it ends, or has to be cut off.
    fn watch(&mut self, wall_limit: Duration) -> Result<Option<Cut>> {
        let (mut disk_checked, mut vigil) = (Instant::now(), Vigil::default());
        loop {
            let ended = self.receive(self.monitor.until_next_sample())?;
            if ended || disk_checked.elapsed() > TICK * 5 {
                disk_checked = Instant::now();
                if self.is_over_disk_limit()? {
                    return Ok(Some(Cut::Over(Limit::Disk)));
                }
            }
            if self.records.bytes_printed() > OUTPUT {
                return Ok(Some(Cut::Over(Limit::Output)));
            }
            if ended {
                return Ok(None);
            }
            if self.records.has_rested {
                self.core = None;
            }
            if let Some(overdue) = self.records.overdue {
                return Ok(Some(overdue.into()));
            }
            vigil.watch(&self.process, self.stopwatch.lap());
            if vigil.is_stopped() {
                return Err(Fault::tool(format!("a check {}", Stall::Stopped), "").into());
            }
            if self.stopwatch.lap() > wall_limit {
                return Ok(Some(Cut::Over(Limit::Wall)));
            }
            if self.monitor.until_next_sample().is_zero() {
                let sample = self.sample()?;
                match self.monitor.observe(sample) {
                    Some(Sighting::Deadlock) => return Ok(Some(Cut::Deadlock)),
                    Some(Sighting::Over(limit)) => return Ok(Some(Cut::Over(limit))),
                    Some(Sighting::Settled(yes)) => {
                        self.process.send(&[if yes { YES } else { NO }])?
                    }
                    None => {}
                }
            }
        }
    }

    fn hear_last_words(&mut self) -> Result<()> {
        self.core = None;
        self.process.hang_up();
        let end = self.stopwatch.lap() + LAST_WORDS;
        while !self.receive(TICK)?
            && self.stopwatch.lap() < end
            && self.records.bytes_printed() <= OUTPUT
        {}
        Ok(())
    }

    /// A thread that runs may be outside the answer just then, so it is asked again.
    fn ask_where_threads_stand(&mut self) -> Result<()> {
        self.core = None;
        let end = self.stopwatch.lap() + LAST_WORDS;
        for _ in 0..MOST_QUESTIONS {
            let heard = self.records.stands().len();
            let expected = heard + self.process.ask_threads_where_they_stand()?;
            while self.records.stands().len() < expected {
                let received = self.process.receive(&mut self.records.unread, TICK)?;
                self.records.read();
                self.machine.cancel.check()?;
                let is_flooded = self.records.bytes_printed() > OUTPUT;
                if received == Received::Closed || is_flooded || self.stopwatch.lap() > end {
                    return Ok(());
                }
            }
            let is_found =
                self.records.stands()[heard..].iter().any(|stand| !stand.places.is_empty());
            if is_found || self.monitor.mostly_slept() {
                break;
            }
        }
        Ok(())
    }

    /// Takes in what the check has sent, and says whether it has ended.
    fn receive(&mut self, timeout: Duration) -> Result<bool> {
        self.machine.cancel.check()?;
        let received = self.process.receive(&mut self.records.unread, timeout)?;
        self.stopwatch.lap();
        for request in self.records.read() {
            self.monitor.served_a_request();
            self.serve(request)?;
            self.stopwatch.restart_lap();
        }
        Ok(received == Received::Closed || self.records.has_ended())
    }

    fn serve(&mut self, request: Request) -> Result<(), Fault> {
        let process = &mut self.process;
        let sent = match request {
            Request::UntilAsleep => {
                self.monitor.begin_wait(Until::Asleep);
                Ok(())
            }
            Request::UntilIdle => {
                self.monitor.begin_wait(Until::Idle);
                Ok(())
            }
            Request::Listen => self.sockets.listen().and_then(|listener| match listener {
                Some(listener) => process.send_socket(&[YES], listener),
                None => process.send(&[NO]),
            }),
            Request::Connect { port } => {
                self.sockets.connect(port).and_then(|stream| match stream {
                    Some(stream) => process.send_socket(&[YES], &stream),
                    None => process.send(&[NO]),
                })
            }
        };
        sent.map_err(Fault::Socket)
    }

    fn sample(&mut self) -> Result<Option<Sample>> {
        let sample = self.process.sample()?;
        if sample.as_ref().is_some_and(|now| now.asleep.is_some()) {
            self.core = None;
        }
        self.usage.threads = self.usage.threads.max(sample.as_ref().map_or(0, |now| now.threads));
        Ok(sample)
    }

    fn is_over_disk_limit(&mut self) -> Result<bool> {
        let mut walk = self.scratch.walk()?;
        // A stop wakes sleeping threads, so it is kept for a check that is at work on its files.
        if let Walk::Lost = walk {
            self.stopwatch.lap();
            walk = self.process.while_stopped(|| self.scratch.walk())??;
            self.stopwatch.restart_lap();
        }
        Ok(match walk {
            Walk::Bytes(bytes) => bytes + self.process.deleted_file_bytes()? > CHECK_DISK,
            Walk::TooMuch => true,
            // The portable path cannot stop a check. Elsewhere, this one would not be stopped.
            Walk::Lost => !sandbox::is_portable(),
        })
    }

    /// Ends the process, and sets apart whatever is not the answer's doing.
    fn conclude(mut self, cut: Option<Cut>) -> Result<Findings> {
        let took = self.stopwatch.lap();
        if !self.records.has_passed() {
            // The kit waits for this last look.
            self.sample()?;
            self.usage.open_files = self.process.room_for_files()?;
        }
        let exit = self.process.end()?;
        let is_a_guess = self.records.has_rested && !self.records.has_passed();
        let (heard, usage) = (self.records.finish(), self.usage);
        let mut findings = Findings { cut, exit, heard, shortage: None, is_a_guess, usage, took };
        findings.require_our_kit()?;
        if findings.is_a_pass() {
            return Ok(findings);
        }

        findings.require_no_kill()?;
        let starved = !sandbox::is_portable()
            && cut == Some(Cut::Over(Limit::Wall))
            && !self.monitor.mostly_slept();
        if starved || self.stopwatch.was_away {
            return Err(Fault::Stalled.into());
        }
        findings.require_a_start()?;
        findings.see_through_a_hung_crash();
        findings.look_for_a_shortage(&self.machine.ceilings, self.sockets.open_files_needed());
        Ok(findings)
    }
}
