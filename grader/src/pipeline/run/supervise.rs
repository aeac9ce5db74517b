//! One run of one test: starting it, serving it, and ending it.

use std::process::Command;
use std::time::{Duration, Instant};

use super::Test;
use super::monitor::{Monitor, Sighting, TICK, Until};
use super::records::{Heard, Records};
use super::sockets::Sockets;
use crate::error::Result;
use crate::fault::Fault;
use crate::limits::{CHECK_DISK, Limit, OUTPUT, Resource};
use crate::parallel::Permit;
use crate::pipeline::machine::Machine;
use crate::pipeline::scratch::Scratch;
use crate::pipeline::trial::{Usage, fatal_allocation_in};
use crate::protocol::{self, Doing, Ending, Move, NO, Overdue, Panic, Request, Stand, Step, YES};
use crate::sandbox::{
    self, Exit, Policy, Process, Received, Role, Sample, Stall, Stopwatch, Vigil,
};
use crate::verdict::Observed;

/// How long a stuck check gets to say what it was waiting for.
const LAST_WORDS: Duration = Duration::from_secs(3);
/// How often its threads are asked where they stand.
const MOST_QUESTIONS: usize = 30;

/// What became of one run.
pub struct Findings {
    /// Why the grader ended it, if it did.
    pub cut: Option<Cut>,
    pub exit: Exit,
    /// What the check said of its own end. A pass has been proven.
    pub ending: Option<Ending>,
    pub panics: Vec<Panic>,
    /// The order of events that led to its end, if a race did.
    pub race: Vec<Move>,
    pub steps: Vec<Step>,
    pub stands: Vec<Stand>,
    /// What the system seems to have refused a check that did not pass.
    pub shortage: Option<Resource>,
    /// It failed after a wait in which the check could only guess at its threads' states.
    pub is_a_guess: bool,
    pub usage: Usage,
    pub took: Duration,
    pub observed: Observed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    Deadlock,
    Over(Limit),
}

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
    findings.observed.secret = program.secret;
    Ok(findings)
}

impl Cut {
    fn means_stuck(self) -> bool {
        match self {
            Self::Deadlock => true,
            Self::Over(limit) => limit.is_on_time(),
        }
    }
}

impl From<Overdue> for Cut {
    fn from(overdue: Overdue) -> Self {
        match overdue {
            Overdue::Busy => Self::Over(Limit::Cpu),
            Overdue::Asleep => Self::Over(Limit::Asleep),
            Overdue::InAScene => Self::Deadlock,
        }
    }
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
            Request::UntilAsleep | Request::UntilIdle => {
                self.monitor.begin_wait(if request == Request::UntilIdle {
                    Until::Idle
                } else {
                    Until::Asleep
                });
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

    fn is_over_disk_limit(&self) -> Result<bool> {
        let deleted = self.process.deleted_file_bytes()?;
        Ok(self.scratch.bytes_used()?.is_none_or(|bytes| bytes + deleted > CHECK_DISK))
    }

    /// Ends the process, and sets apart whatever is not the answer's doing.
    fn conclude(mut self, cut: Option<Cut>) -> Result<Findings> {
        let took = self.stopwatch.lap();
        if !self.records.has_passed() {
            // The kit waits for this last look.
            self.sample()?;
            self.usage.open_files = self.process.room_for_files()?;
        }
        let (exit, usage) = (self.process.end()?, self.usage);
        let is_a_guess = self.records.has_rested && !self.records.has_passed();
        let heard = self.records.finish();
        let mentioned = heard.shortage_mentioned();
        let Heard { kit, started, ending, panics, race, steps, stands, refused, observed } = heard;
        // The first kit has no greeting, and panics at an order that it cannot read.
        match kit.or((exit == Exit::Code(101)).then_some(1)) {
            Some(version) if version != protocol::VERSION => {
                return Err(Fault::OtherKit(version).into());
            }
            _ => {}
        }
        let shortage = None;
        let mut findings = Findings {
            took,
            cut,
            exit,
            ending,
            panics,
            race,
            steps,
            stands,
            shortage,
            is_a_guess,
            usage,
            observed,
        };
        let Findings { cut: told_cut, exit, ending, stands, usage, observed, .. } = &mut findings;
        if cut.is_none() && matches!(ending, Some(Ending::Passed { .. })) {
            return Ok(findings);
        }

        if let (None, None, Exit::Killed(signal)) = (cut, &ending, &exit) {
            return Err(Fault::killed("a check", signal.clone()).into());
        }
        // A process that has crashed can hang while it says where.
        if cut == Some(Cut::Deadlock) && stands.iter().any(|stand| stand.doing == Doing::Crashing) {
            (*told_cut, *ending, *exit) = (None, None, Exit::Crashed(String::new()));
        }
        let starved = !sandbox::is_portable()
            && cut == Some(Cut::Over(Limit::Wall))
            && !self.monitor.mostly_slept();
        if starved || self.stopwatch.was_away {
            return Err(Fault::Stalled.into());
        }
        if !started {
            return Err(
                Fault::tool("a check could not get started", observed.output.clone()).into()
            );
        }
        usage.kit_was_refused = refused.is_some();
        usage.open_files = usage.open_files.max(self.sockets.open_files_needed());
        usage.crashed = matches!(exit, Exit::Crashed(_));
        usage.fatal_allocation = fatal_allocation_in(&observed.output).filter(|_| usage.crashed);
        let open_files = self.machine.ceilings.open_files;
        let lacks_files = open_files.is_some_and(|most| most < self.sockets.open_files_needed());
        // The grader's own count of a limit leaves no doubt, whatever the answer printed.
        let is_certain = matches!(cut, Some(Cut::Over(limit)) if !limit.is_on_time());
        findings.shortage = lacks_files
            .then_some(Resource::OpenFiles)
            .or(refused)
            .or(mentioned)
            .filter(|_| !is_certain);
        Ok(findings)
    }
}
