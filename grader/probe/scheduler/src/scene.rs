//! What the kit asks for: to run a scene, and to order its threads.

use std::sync::atomic::Ordering::Relaxed;
use std::{mem, thread};

use crate::run::{Op, Plan, Run};
use crate::turn::{Turn, aloud, is_scheduled, quietly, stop_being_scheduled};
use crate::world::{Cause, For, Party, State};
use crate::{calls, tally};

/// How many timers may fire before the threads must have come to rest.
const MOST_TIMERS: usize = 24;

/// Runs `scene` on a new thread, by `plan`, and then lets its threads come to rest.
/// Any that are left stand still until the next call.
pub fn direct(plan: Plan, scene: Box<dyn FnOnce() + Send>) -> Run {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    let _core = crate::hooks::cores::OnOneCore::for_a_run();
    let scene_thread = Turn::of_the_director().world().begin_run(plan);
    let run = quietly(|| {
        let handle = thread::spawn(|| aloud(scene));
        if calls::wait(For::ExitOf(scene_thread), None) == Cause::Event {
            let _ = handle.join();
            // Or a thread that sleeps would be left over from every run.
            let _ = until_idle();
        }
        Turn::take().world().finish_run()
    });
    stop_being_scheduled();
    run
}

/// Ends the run at once. This thread, and all that the run started, never go on.
pub fn abandon() -> ! {
    let mut turn = Turn::take();
    turn.world().abandon_run();
    turn.pass();
    unreachable!("a frozen thread gets no turn")
}

/// Runs `work` with no pause in any thread.
pub fn calmly<T>(work: impl FnOnce() -> T) -> T {
    let outer = set_calm(true);
    let result = work();
    set_calm(outer);
    result
}

/// Says that the scene has been judged. What is left is not recorded, so no pause is
/// tried for the sake of a step that only tidies up.
pub fn end_the_scene() {
    if is_scheduled() {
        Turn::take().world().run.is_judged = true;
    } else {
        tally::set_calm(true);
    }
}

fn set_calm(is_calm: bool) -> bool {
    if !is_scheduled() {
        return tally::set_calm(is_calm);
    }
    mem::replace(&mut Turn::take().world().run.is_calm, is_calm)
}

/// Makes a library draw the same lots in every run. `seed` must add to the counter that
/// the library seeds from, and to no other. From then on that counter always gives 0.
pub fn fix_the_lots<T>(seed: impl FnOnce() -> T) -> T {
    if !is_scheduled() {
        return seed();
    }
    Turn::take().world().is_finding_seeds = true;
    let made = quietly(seed);
    Turn::take().world().is_finding_seeds = false;
    made
}

/// Whether the run has had a moment at which all its threads waited for the clock.
pub fn has_slept() -> bool {
    is_scheduled() && Turn::take().world().run.has_slept
}

/// Takes one step, which stands for quiet work on whatever is at `address`.
pub fn touch(address: usize) {
    if is_scheduled() {
        calls::step(address, Relaxed, &mut || (Op::Update, 0));
    }
}

/// Makes a party of the next thread to be started.
pub fn cue_next_thread(party: Party) {
    Turn::take().world().next_party = Some(party);
}

/// Makes a party of this thread, and returns when it is to start.
pub fn wait_for_cue(party: Party) {
    let mut turn = Turn::take();
    let me = turn.me;
    turn.world().thread(me).party = Some(party.name);
    turn.wait_as(State::Offstage(party.rank));
}

/// Waits until every other thread has ended or is waiting. `false` if one spins instead.
pub fn until_asleep() -> bool {
    calls::wait(For::Calm, None) == Cause::Event
}

/// Like [`until_asleep`], with time passing until no thread waits with a timeout.
/// `false` if one keeps doing so.
pub fn until_idle() -> bool {
    for _ in 0..MOST_TIMERS {
        if !until_asleep() {
            return false;
        }
        let mut turn = Turn::take();
        let Some(deadline) = turn.world().next_deadline() else { return true };
        turn.world().clock = deadline;
    }
    false
}
