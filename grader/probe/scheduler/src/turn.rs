//! The running thread's hold on the world, and the passing of its turn.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering;
use std::sync::{LazyLock, Mutex, MutexGuard};

use crate::run::{Op, Side, Spot, Step, ThreadId};
use crate::unseen::{Meeting, Unseen};
use crate::world::{DIRECTOR, State, World};

/// A run that gets this far is taken to be endless.
const MOST_WORK: usize = 4_000_000;

/// How many more steps a thread gets, if it is quiet when it should make way.
const GRACE: usize = 2_000;

const NO_PANIC: &str = "the scheduler does not panic";

static WORLD: LazyLock<Mutex<World>> = LazyLock::new(Mutex::default);

thread_local! {
    /// Empty in a thread that is not scheduled, and within the scheduler's own code.
    static ME: Cell<Option<ThreadId>> = const { Cell::new(None) };
    static ABSENCE: Cell<Option<Absence>> = const { Cell::new(None) };
    static FIRST_FRAME: Cell<usize> = const { Cell::new(0) };
    static VOICE: Cell<Voice> = const { Cell::new(Voice::Aloud) };
}

/// What becomes of a thread's steps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Voice {
    Aloud,
    /// They are not recorded, and so never paused at.
    Quiet,
}

/// Why a scheduled thread is not running.
#[derive(Clone, Copy, PartialEq)]
pub enum Absence {
    /// It would not be running without the scheduler either.
    Waiting,
    /// It was stopped in the middle of its work.
    Stopped,
}

/// For a signal handler: why this thread has no turn, if it has given one up.
pub fn absence() -> Option<Absence> {
    ABSENCE.get()
}

/// Whether this thread runs only in its turn.
#[inline]
pub fn is_scheduled() -> bool {
    ME.get().is_some()
}

pub(crate) fn stop_being_scheduled() {
    ME.set(None);
}

/// Runs `work` for real: it may block, and no other thread runs meanwhile.
pub fn unscheduled<T>(work: impl FnOnce() -> T) -> T {
    let me = ME.take();
    let result = work();
    ME.set(me);
    result
}

/// Runs `work` with no pause in it, and leaves it out of the record.
pub fn quietly<T>(work: impl FnOnce() -> T) -> T {
    Voice::Quiet.during(work)
}

/// Undoes [`quietly`] for `work`.
pub fn aloud<T>(work: impl FnOnce() -> T) -> T {
    Voice::Aloud.during(work)
}

impl Voice {
    #[inline]
    pub fn current() -> Self {
        VOICE.get()
    }

    fn during<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Voice);

        impl Drop for Restore {
            #[inline]
            fn drop(&mut self) {
                VOICE.set(self.0);
            }
        }

        let _restore = Restore(VOICE.replace(self));
        work()
    }
}

/// The world, in the hands of the running thread. Meanwhile the hooks pass its calls through.
pub(crate) struct Turn {
    pub me: ThreadId,
    /// How far the stack has grown since the thread's first turn.
    depth: usize,
    /// Empty only while the turn is passing.
    world: Option<MutexGuard<'static, World>>,
}

impl Turn {
    pub fn take() -> Self {
        Self::of(ME.take().expect("only a scheduled thread takes a turn"))
    }

    /// Makes this the scheduled thread that starts each run. The turn is its own between runs.
    pub fn of_the_director() -> Self {
        let mut turn = Self::of(DIRECTOR);
        turn.world().admit_the_director();
        turn
    }

    /// Makes this the scheduled thread `me`, and waits until it is to run.
    pub fn await_first(me: ThreadId, voice: Voice) -> Self {
        VOICE.set(voice);
        FIRST_FRAME.set(ptr::from_ref(&me).addr());
        let mut turn = Self::of(me);
        turn.await_own();
        turn
    }

    fn of(me: ThreadId) -> Self {
        let here = ptr::from_ref(&me).addr();
        let depth = FIRST_FRAME.get().abs_diff(here);
        Self { me, depth, world: Some(WORLD.lock().expect(NO_PANIC)) }
    }

    pub fn world(&mut self) -> &mut World {
        self.world.as_mut().expect("the turn is not passing")
    }

    /// Records a step that has just been taken. The thread may be paused after it.
    pub fn took(&mut self, op: Op, address: usize, ordering: Ordering, found: u64) {
        let (thread, depth, world) = (self.me, self.depth, self.world());
        world.run.work += 1;
        if Voice::current() == Voice::Aloud {
            let has_rival = !world.run.is_calm && world.has_rival();
            let spot = world.run.next_spot(thread, depth);
            let step = Step { thread, op, address, ordering, found, has_rival, spot };
            world.unseen.take_if(|unseen| unseen.meet(op, address, ordering) == Meeting::Reveals);
            let party = world.thread(thread).party;
            world.run.record(step, party);
            self.pause_if_at(spot, Side::After);
        }

        // Quiet work may hold a lock of the kit's, so it gets the chance to finish.
        let grace = if Voice::current() == Voice::Aloud { 0 } else { GRACE };
        let world = self.world();
        if world.run.work > MOST_WORK + grace {
            world.give_up();
            self.pass();
        } else if world.run.work > world.patience_ends + grace {
            self.wait_as(State::Spinning);
        }
    }

    /// Call it before taking a step.
    pub fn pause_if_due(&mut self) {
        let (me, depth, run) = (self.me, self.depth, &self.world().run);
        if run.next_pause().is_some() && Voice::current() == Voice::Aloud {
            let spot = run.next_spot(me, depth);
            self.pause_if_at(spot, Side::Before);
        }
    }

    fn pause_if_at(&mut self, spot: Spot, side: Side) {
        let (me, World { run, unseen, .. }) = (self.me, self.world());
        let Some(pause) = run.next_pause().filter(|pause| (pause.spot, pause.side) == (spot, side))
        else {
            return;
        };
        run.pauses.push((me, run.steps.len()));
        if let Some(store) = pause.unseen.and_then(|back| run.steps.len().checked_sub(back + 1)) {
            *unseen = Unseen::new(&run.steps[store..]).filter(|unseen| unseen.thread == me);
            run.unseen = Some(store);
        }
        self.wait_as(State::Paused);
    }

    /// Lets others run, and returns in this thread's next turn.
    pub fn wait_as(&mut self, state: State) {
        let me = self.me;
        ABSENCE.set(matches!(state, State::Waiting(..)).then_some(Absence::Waiting));
        self.world().set_state(me, state);
        self.pass();
    }

    /// Returns in this thread's next turn, which a frozen thread never gets.
    pub fn pass(&mut self) {
        ABSENCE.set(ABSENCE.get().or(Some(Absence::Stopped)));
        let next = self.world().pass_turn();
        if self.world().running != self.me {
            // Unlocked first, or the next thread would wake only to wait for the lock.
            self.world = None;
            next.notify_one();
            self.world = Some(WORLD.lock().expect(NO_PANIC));
            self.await_own();
        }
        ABSENCE.set(None);
    }

    /// Passes the turn for the last time. From here on the thread is not scheduled.
    pub fn exit(mut self) {
        let me = self.me;
        self.world().remove_thread(me);
        let next = self.world().pass_turn();
        self.world = None;
        next.notify_one();
        drop(next);
        drop(self);
        stop_being_scheduled();
    }

    fn await_own(&mut self) {
        let me = self.me;
        let bell = self.world().bell_of(me);
        let waited = self.world.take().map(|world| bell.wait_while(world, |now| now.running != me));
        self.world = waited.transpose().expect(NO_PANIC);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.world = None;
        ME.set(Some(self.me));
    }
}
