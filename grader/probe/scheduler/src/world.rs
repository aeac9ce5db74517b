//! The scheduled threads, the choice of who runs next, and the clock.
//!
//! A thread runs until it waits, is paused or has spun for long. The clock stands
//! still while any thread can run, so a sleep takes no real time.

use std::mem;
use std::sync::{Arc, Condvar};
use std::thread;
use std::time::Duration;

use crate::run::{Halt, Plan, Run, ThreadId};
use crate::unseen::Unseen;

/// The thread that starts each run.
pub(crate) const DIRECTOR: ThreadId = 0;

/// A paused thread stays so for up to this long, while up to this many timers fire.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const TIMERS_IN_A_PAUSE: usize = 3;
/// A timeout beyond this stands for none.
const NEVER: Duration = Duration::from_secs(360 * 24 * 60 * 60);
/// How many steps may go by while some thread is kept waiting.
const PATIENCE: usize = 20_000;
/// What passes for each turn of a spinning thread, which may be watching the clock.
const SPIN_TIME: Duration = Duration::from_millis(10);
/// A thread that is still running after this many turns is not going to sleep.
const MOST_SPINS: usize = 12;
/// The kernel's own timers can hold back a loopback packet, for 200 ms at most.
const SOCKET_SILENCE_MS: usize = 250;

#[derive(Default)]
pub(crate) struct World {
    threads: Vec<Thread>,
    pub running: ThreadId,
    threads_made: usize,
    /// Threads of abandoned runs. They never run again.
    frozen: usize,
    /// Counts changes of state, so that whoever has waited longest goes first.
    tickets: u64,
    /// The time since the first run.
    pub clock: Duration,
    timers_left: usize,
    spins: usize,
    /// The run's work at which whoever is running is taken to spin, and has to let others run.
    pub patience_ends: usize,
    pub next_party: Option<Party>,
    /// Counters that seed a library's lots, and whether more are being looked for.
    seeds: Vec<usize>,
    pub is_finding_seeds: bool,
    pub run: Run,
    pub unseen: Option<Unseen>,
}

/// A named thread that starts only once the others have gone as far as they can.
#[derive(Clone, Copy)]
pub struct Party {
    /// Heads its lane in the story.
    pub name: &'static str,
    /// Parties start in this order.
    pub rank: usize,
}

pub(crate) struct Thread {
    pub id: ThreadId,
    pub party: Option<&'static str>,
    /// The system's name for it, by which it is joined.
    pub handle: Option<usize>,
    /// Notified when it is to run.
    bell: Arc<Condvar>,
    pub woken_by: Cause,
    state: State,
    since: u64,
}

pub(crate) enum State {
    Running,
    Ready,
    /// A party that has yet to start. The lowest rank is next.
    Offstage(usize),
    Paused,
    Spinning,
    Waiting(For, Option<Duration>),
}

/// What a thread waits for, besides its deadline.
pub(crate) enum For {
    Nothing,
    Futex(usize),
    ExitOf(ThreadId),
    /// Something that only the system can tell.
    File(Box<dyn Fn() -> bool + Send>),
    /// Every other thread to be waiting.
    Calm,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cause {
    Event,
    Deadline,
    /// What it waited for will not come.
    GivenUp,
}

impl World {
    pub fn add_thread(&mut self, state: State) -> &mut Thread {
        let (id, bell) = (self.threads_made, Arc::default());
        self.threads_made += 1;
        let (party, handle, woken_by) = (None, None, Cause::Event);
        self.threads.push(Thread { id, party, handle, bell, woken_by, state, since: self.tickets });
        self.tickets += 1;
        self.thread(id)
    }

    pub fn remove_thread(&mut self, id: ThreadId) {
        self.threads.retain(|thread| thread.id != id);
        self.wake_one(
            Cause::Event,
            &|wait, _| matches!(wait, For::ExitOf(awaited) if *awaited == id),
        );
    }

    pub fn thread(&mut self, id: ThreadId) -> &mut Thread {
        self.threads.iter_mut().find(|thread| thread.id == id).expect("a frozen thread never runs")
    }

    /// A frozen thread gets one that never rings.
    pub fn bell_of(&self, id: ThreadId) -> Arc<Condvar> {
        let thread = self.threads.iter().find(|thread| thread.id == id);
        thread.map(|thread| Arc::clone(&thread.bell)).unwrap_or_default()
    }

    pub fn admit_the_director(&mut self) {
        if self.threads_made == DIRECTOR {
            self.add_thread(State::Running);
        }
    }

    pub fn is_a_seed(&mut self, counter: usize) -> bool {
        if self.is_finding_seeds && !self.seeds.contains(&counter) {
            self.seeds.push(counter);
        }
        self.seeds.contains(&counter)
    }

    pub fn with_handle(&self, handle: usize) -> Option<ThreadId> {
        self.threads.iter().find(|thread| thread.handle == Some(handle)).map(|thread| thread.id)
    }

    pub fn set_state(&mut self, id: ThreadId, state: State) {
        match state {
            State::Paused => self.timers_left = TIMERS_IN_A_PAUSE,
            State::Waiting(For::Calm, _) => self.spins = 0,
            _ => {}
        }
        if matches!(state, State::Paused | State::Spinning | State::Offstage(_)) {
            self.renew_patience();
        }
        self.tickets += 1;
        let since = self.tickets;
        let thread = self.thread(id);
        (thread.state, thread.since) = (state, since);
    }

    /// Wakes whoever has waited longest for something that `matches`, if anyone has.
    pub fn wake_one(
        &mut self,
        cause: Cause,
        matches: &dyn Fn(&For, Option<Duration>) -> bool,
    ) -> bool {
        let waits = |state: &State| matches!(state, State::Waiting(wait, at) if matches(wait, *at));
        let Some(id) = self.longest(&waits) else { return false };
        self.thread(id).woken_by = cause;
        self.set_state(id, State::Ready);
        true
    }

    /// Whether anything would happen if the running thread were paused.
    pub fn has_rival(&self) -> bool {
        self.threads.iter().any(|thread| match thread.state {
            State::Running => false,
            State::Waiting(For::File(_), _) => true,
            State::Waiting(_, deadline) => deadline.is_some_and(|at| self.is_within_a_pause(at)),
            _ => true,
        })
    }

    pub fn next_deadline(&self) -> Option<Duration> {
        let deadline = |thread: &Thread| match thread.state {
            State::Waiting(_, deadline) => deadline.filter(|&at| at < self.clock + NEVER),
            _ => None,
        };
        self.threads.iter().filter_map(deadline).min()
    }

    /// Ends the run where it stands. Threads from before it go on, as the next run may need them.
    pub fn abandon_run(&mut self) {
        let (before, first) = (self.threads.len(), self.run.first_thread);
        self.thread(DIRECTOR).woken_by = Cause::GivenUp;
        self.set_state(DIRECTOR, State::Ready);
        self.threads.retain(|thread| thread.id < first && !matches!(thread.state, State::Running));
        self.frozen += before - self.threads.len();
    }

    /// Gives the turn to the next thread. The running one has changed its state, or ended.
    pub fn pass_turn(&mut self) -> Arc<Condvar> {
        let next = loop {
            if let Some(next) = self.choose() {
                break next;
            }
        };
        self.unseen.take_if(|unseen| unseen.thread == next);
        self.running = next;
        let thread = self.thread(next);
        thread.state = State::Running;
        Arc::clone(&thread.bell)
    }

    /// Gives a thread, or else brings one nearer to running.
    fn choose(&mut self) -> Option<ThreadId> {
        let now = self.clock;
        while self.wake_one(Cause::Deadline, &|_, at| at.is_some_and(|at| at <= now)) {}
        while self.wake_for_a_file() {}
        if let Some(id) = self.longest(&|state| matches!(state, State::Ready)).or(self.next_party())
        {
            return Some(id);
        }

        let deadline = self.next_deadline();
        if let Some(paused) = self.longest(&|state| matches!(state, State::Paused)) {
            let soon = deadline.filter(|&at| self.timers_left > 0 && self.is_within_a_pause(at));
            let Some(soon) = soon else { return Some(paused) };
            (self.clock, self.timers_left) = (soon, self.timers_left - 1);
            return None;
        }

        let awaits_calm = |wait: &For, _| matches!(wait, For::Calm);
        if let Some(spinner) = self.longest(&|state| matches!(state, State::Spinning)) {
            (self.clock, self.spins) = (now + SPIN_TIME, self.spins + 1);
            let gave_up = self.spins > MOST_SPINS && self.wake_one(Cause::GivenUp, &awaits_calm);
            return (!gave_up).then_some(spinner);
        }
        if self.wake_one(Cause::Event, &awaits_calm) {
            return None;
        }

        match deadline {
            Some(deadline) => (self.clock, self.run.has_slept) = (deadline, true),
            None if self.await_a_late_packet() => {}
            None => self.give_up(),
        }
        None
    }

    pub fn give_up(&mut self) {
        self.run.halt = Some(Halt::Stuck);
        self.abandon_run();
    }

    /// Gives the id that the scene's thread is about to get.
    pub fn begin_run(&mut self, plan: Plan) -> ThreadId {
        self.run = Run::new(plan, self.threads_made);
        self.renew_patience();
        self.threads_made
    }

    pub fn finish_run(&mut self) -> Run {
        self.unseen = None;
        self.run.threads_left = self.threads.len() + self.frozen;
        mem::take(&mut self.run)
    }

    /// Its length varies, or a loop might be stopped each time just where it holds a lock.
    fn renew_patience(&mut self) {
        let scatter = self.run.work.wrapping_mul(0x9e37_79b9) >> 16;
        self.patience_ends = self.run.work + PATIENCE + scatter % 128;
    }

    fn longest(&self, matches: &dyn Fn(&State) -> bool) -> Option<ThreadId> {
        let matching = self.threads.iter().filter(|thread| matches(&thread.state));
        matching.min_by_key(|thread| thread.since).map(|thread| thread.id)
    }

    fn next_party(&self) -> Option<ThreadId> {
        let ranked = |thread: &Thread| match thread.state {
            State::Offstage(rank) => Some((rank, thread.id)),
            _ => None,
        };
        self.threads.iter().filter_map(ranked).min().map(|(_, id)| id)
    }

    fn is_within_a_pause(&self, deadline: Duration) -> bool {
        deadline <= self.clock + LONGEST_PAUSE
    }

    fn wake_for_a_file(&mut self) -> bool {
        self.wake_one(Cause::Event, &|wait, _| matches!(wait, For::File(is_ready) if is_ready()))
    }

    fn await_a_late_packet(&mut self) -> bool {
        self.longest(&|state| matches!(state, State::Waiting(For::File(_), _))).is_some()
            && (0..SOCKET_SILENCE_MS / 10).any(|_| {
                thread::sleep(Duration::from_millis(10));
                self.wake_for_a_file()
            })
    }
}
