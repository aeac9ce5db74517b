//! Race checks: a scene is run in every order of its threads that can matter.
//!
//! A scene has a set-up, parties that act at the same time, and what must then hold.
//!
//! ```
//! use probe::{Gate, Task, race, require};
//!
//! race::explore(|| {
//!     let gate = Gate::new("gate");
//!     let mut task = Task::new("waiter", gate.wait());
//!     let (poll, ()) = race::two(("poll", || task.poll()), ("open", || gate.open()));
//!     require!(poll.is_ready() || task.was_woken(), "The gate opened, and nothing woke the task.");
//! });
//! ```
//!
//! Under the grader on Linux, the scene's threads run one at a time, the answer's
//! own included. Any of them can be held up at any lock, atomic, wake, socket call or
//! look at the clock. Sleeps take no real time, and a scene in which no thread can go on
//! fails at once, with the text given to [`if_stuck`](crate::if_stuck).
//! Elsewhere the threads run freely, and one in each run is held up for a moment.
//!
//! - Make everything inside the scene. A thread from outside it is not scheduled.
//! - Require only what holds however slow any thread is. While one is held up, up to
//!   three timers fire, each of up to a second. Give a timeout that must not fire a minute.
//! - The answer's threads may still be held up when the parties are done. Wait for what
//!   they must do, or use [`until_asleep`](crate::threads::until_asleep).
//! - Keep scenes small, and keep any sleep that has to end to a few milliseconds.

mod free;
mod scheduled;
pub(crate) mod set_up;
mod story;

use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

use probe_scheduler::{IS_HOOKED, Op, Party, aloud, is_scheduled, tally};
pub use probe_scheduler::{calmly, end_the_scene, fix_the_lots, quietly};

pub(crate) use self::free::is_a_thread_held_up;
pub(crate) use self::scheduled::abandon;
use crate::{acting_as, link, lock};

type Scene = Arc<dyn Fn() + Send + Sync>;

/// The ranks of three parties, in each order. Two parties use the first two rows.
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

static CAST: Mutex<Cast> = Mutex::new(Cast { order: 0, orders: 1 });

/// How the parties of the present scene start.
struct Cast {
    order: usize,
    /// How many orders there are, as far as its runs have shown.
    orders: usize,
}

/// Runs `scene` over and over, and fails the check with the simplest run that goes wrong.
pub fn explore(scene: impl Fn() + Send + Sync + 'static) {
    search(Arc::new(scene), usize::MAX);
}

/// Like [`explore`], with only one thread held up in a run. For a large scene that
/// takes about a third of the time.
pub fn explore_briefly(scene: impl Fn() + Send + Sync + 'static) {
    search(Arc::new(scene), 1);
}

/// Runs `check` once, with its threads taking plain turns. This is what `#[check(in_turns)]` uses.
#[doc(hidden)]
pub fn in_turns(check: fn()) {
    match link::to_grader().filter(|_| IS_HOOKED) {
        Some(grader) => scheduled::run_once(&(Arc::new(check) as Scene), grader),
        None => check(),
    }
}

/// How [`attempt`] deals with what its work prints.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    /// It is part of the check's.
    Shown,
    /// It is dropped, where the threads take turns.
    Muted,
}

/// Runs `work` once on threads of its own, which take turns as under `in_turns`. Gives
/// nothing if it hangs, and the check goes on. Also says whether it slept in real time,
/// which is seen only where there are [race checks](self).
pub fn attempt<T: Send + 'static>(
    output: Output,
    work: impl Fn() -> T + Send + Sync + 'static,
) -> Option<(T, bool)> {
    let (sender, result) = mpsc::channel();
    let scene = move || drop(sender.send((work(), probe_scheduler::has_slept())));
    match link::to_grader().filter(|_| IS_HOOKED) {
        Some(grader) => {
            scheduled::attempt(&(Arc::new(scene) as Scene), output, grader);
            result.try_recv().ok()
        }
        None => {
            thread::spawn(scene);
            free::await_attempt(&result)
        }
    }
}

fn search(scene: Scene, most_pauses: usize) {
    *lock(&CAST) = Cast { order: 0, orders: 1 };
    match link::to_grader().filter(|_| IS_HOOKED) {
        Some(grader) => scheduled::explore(&scene, most_pauses, grader),
        None => free::explore(&scene),
    }
}

/// Has two named parties act at the same time, and gives what each returned.
/// The first runs on this thread, so it need not be `Send`.
pub fn two<A, B: Send>(
    (first, a): (&'static str, impl FnOnce() -> A),
    (second, b): (&'static str, impl FnOnce() -> B + Send),
) -> (A, B) {
    let (mut a_gave, mut b_gave) = (None, None);
    meet((first, Box::new(|| a_gave = Some(a()))), vec![(second, Box::new(|| b_gave = Some(b())))]);
    a_gave.zip(b_gave).expect("both have ended")
}

/// Like [`two`], for three parties. That takes several times as long.
pub fn three<A, B: Send, C: Send>(
    (first, a): (&'static str, impl FnOnce() -> A),
    (second, b): (&'static str, impl FnOnce() -> B + Send),
    (third, c): (&'static str, impl FnOnce() -> C + Send),
) -> (A, B, C) {
    let (mut a_gave, mut b_gave, mut c_gave) = (None, None, None);
    meet(
        (first, Box::new(|| a_gave = Some(a()))),
        vec![(second, Box::new(|| b_gave = Some(b()))), (third, Box::new(|| c_gave = Some(c())))],
    );
    let ((a, b), c) = a_gave.zip(b_gave).zip(c_gave).expect("all have ended");
    (a, b, c)
}

/// Does `work` on something of the kit's that threads share, as a single step.
pub(crate) fn in_one_step<T>(shared: *const (), work: impl FnOnce() -> T) -> T {
    if !is_scheduled() {
        return tally::step(shared.addr(), || (Op::Signal, work()));
    }
    probe_scheduler::touch(shared.addr());
    quietly(work)
}

type Part<'a> = (&'static str, Box<dyn FnOnce() + 'a>);
type SentPart<'a> = (&'static str, Box<dyn FnOnce() + Send + 'a>);

// Not generic, so that it is compiled here and not into the checks on every save.
fn meet((name, own): Part<'_>, others: Vec<SentPart<'_>>) {
    quietly(|| {
        let ranks = ranks(others.len() + 1);
        free::raise_curtain(others.len() + 1);
        thread::scope(|scope| {
            let start = |((name, part), &rank)| start(scope, Party { name, rank }, part);
            let threads: Vec<_> = others.into_iter().zip(&ranks[1..]).map(start).collect();
            let party = Party { name, rank: ranks[0] };
            if is_scheduled() {
                probe_scheduler::wait_for_cue(party);
            }
            play(party, own);
            for thread in threads {
                thread.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload));
            }
        });
    });
}

fn ranks(parties: usize) -> [usize; 3] {
    let mut cast = lock(&CAST);
    let orders = (1..=parties).product();
    cast.orders = cast.orders.max(orders);
    ORDERS[cast.order % orders]
}

fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    party: Party,
    part: Box<dyn FnOnce() + Send + 'scope>,
) -> ScopedJoinHandle<'scope, ()> {
    if is_scheduled() {
        probe_scheduler::cue_next_thread(party);
    }
    scope.spawn(move || play(party, part))
}

fn play(party: Party, part: Box<dyn FnOnce() + '_>) {
    let part = Box::new(|| acting_as(party.name, || aloud(part)));
    if is_scheduled() { scheduled::ending_at_a_panic(part) } else { free::in_turn(party, part) }
}
