//! What the hooks ask for, on behalf of a scheduled thread.

use std::sync::atomic::Ordering::{self, Relaxed};
use std::time::Duration;

use crate::run::{CLOCK, Halt, NOWHERE, Op, ThreadId};
use crate::turn::{Turn, Voice};
use crate::unseen::{self, Meeting};
use crate::world::{Cause, DIRECTOR, For, State, World};

/// What passes at each look at the clock, so that a short spin on it ends.
const TICK: Duration = Duration::from_micros(1);

/// Takes one step. `perform` gives its kind, and the value that it found.
pub fn step(address: usize, ordering: Ordering, perform: &mut dyn FnMut() -> (Op, u64)) -> u64 {
    let mut turn = Turn::take();
    turn.pause_if_due();
    let (op, found) = perform();
    // Even a compare-and-swap that fails has seen the latest value.
    turn.world().unseen.take_if(|unseen| unseen.address == address);
    let is_a_seed = op == Op::Count && turn.world().is_a_seed(address);
    turn.took(op, address, ordering, found);
    if is_a_seed { 0 } else { found }
}

/// Takes a step that only loads, and that may miss an unseen store.
pub fn load(address: usize, ordering: Ordering, perform: &mut dyn FnMut() -> u64) -> u64 {
    let mut turn = Turn::take();
    turn.pause_if_due();
    let mut found = perform();
    let world = turn.world();
    let meeting = world.unseen.as_ref().map(|unseen| unseen.meet(Op::Load, address, ordering));
    if let Some(Meeting::Misses(old_value)) = meeting
        && old_value != found
    {
        if unseen::this_load_may_miss() {
            found = old_value;
            world.run.note_stale_load();
        } else {
            world.unseen = None;
        }
    }
    turn.took(Op::Load, address, ordering, found);
    found
}

/// The time since the first run.
pub fn now() -> Duration {
    let mut turn = Turn::take();
    turn.pause_if_due();
    turn.world().clock += TICK;
    let now = turn.world().clock;
    turn.took(Op::Load, CLOCK, Relaxed, 0);
    now
}

pub fn deadline_in(timeout: Duration) -> Duration {
    Turn::take().world().clock.saturating_add(timeout)
}

/// A scene is run hundreds of times, so what it prints is seen only in a replay.
pub fn may_print() -> bool {
    Turn::take().world().run.plan.watched.is_some()
}

pub(crate) fn wait(what: For, deadline: Option<Duration>) -> Cause {
    wait_if(&|_| true, what, deadline).unwrap_or(Cause::Event)
}

/// Waits, unless `is_needed` says at the last moment that there is no need.
pub(crate) fn wait_if(
    is_needed: &dyn Fn(&World) -> bool,
    what: For,
    deadline: Option<Duration>,
) -> Option<Cause> {
    let mut turn = Turn::take();
    let address = if let For::Futex(address) = what { address } else { NOWHERE };
    turn.took(Op::Wait, address, Relaxed, 0);
    if !is_needed(turn.world()) {
        return None;
    }
    turn.wait_as(State::Waiting(what, deadline));
    let me = turn.me;
    let cause = turn.world().thread(me).woken_by;
    turn.took(Op::Resume, if cause == Cause::Deadline { CLOCK } else { NOWHERE }, Relaxed, 0);
    Some(cause)
}

/// Wakes up to `most` of the threads that wait at `address`, and says how many.
pub fn wake(address: usize, most: usize) -> usize {
    let mut turn = Turn::take();
    let is_here = |wait: &For, _| matches!(wait, For::Futex(at) if *at == address);
    let woken = (0..most).take_while(|_| turn.world().wake_one(Cause::Event, &is_here)).count();
    turn.took(Op::Signal, address, Relaxed, 0);
    woken
}

/// Has `start` start a thread, and give the system's handle for it if it could.
pub fn spawn(start: &mut dyn FnMut(Birth) -> Option<usize>) {
    let mut turn = Turn::take();
    let (party, is_the_scenes) = (turn.world().next_party.take(), turn.me == DIRECTOR);
    let state = party.map_or(State::Ready, |party| State::Offstage(party.rank));
    let thread = turn.world().add_thread(state);
    let id = thread.id;
    thread.party = party.map(|party| party.name);
    thread.handle = start(Birth { id, voice: Voice::current(), is_the_scenes });
    if thread.handle.is_none() {
        turn.world().remove_thread(id);
    }
    turn.took(Op::Signal, NOWHERE, Relaxed, 0);
}

/// Waits for the thread with this handle to end, if it is a scheduled one.
pub fn join(handle: usize) {
    let thread = Turn::take().world().with_handle(handle);
    if let Some(id) = thread {
        wait_if(&|world| world.with_handle(handle) == Some(id), For::ExitOf(id), None);
    }
}

/// Ends the run in place of the process.
pub fn abort() -> ! {
    Turn::take().world().run.halt = Some(Halt::Aborted);
    crate::abandon()
}

/// A scheduled thread that the system is about to start.
pub struct Birth {
    id: ThreadId,
    voice: Voice,
    /// Every other thread of its run is started from this one.
    pub is_the_scenes: bool,
}

impl Birth {
    /// Call it first on the new thread. It returns in that thread's first turn.
    pub fn await_turn(self) {
        struct Exit;

        impl Drop for Exit {
            fn drop(&mut self) {
                Turn::take().exit();
            }
        }

        thread_local!(static EXIT: Exit = const { Exit });
        // The first to be registered is dropped last, after the answer's own.
        EXIT.with(|_| ());
        Turn::await_first(self.id, self.voice).took(Op::Resume, NOWHERE, Relaxed, 0);
    }
}
