//! The hidden checks: one for each rule of the lesson.

use std::future::pending;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::{Context, Poll};
use std::thread;

use probe::model::{self, Mismatch, Rng};
use probe::{
    CountingWaker, Task, block_on, check, fail, if_stuck, note, race, require, yield_times,
};
use semaphore::{Acquire, Permit, Semaphore};

use crate::visible::support::{Waiter, collect, queue, take};

#[check(stage = 2, points = 1)]
fn the_latest_waker_is_woken() {
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let mut waiter = queue("waiter", &semaphore);
    waiter.replace_waker();
    require!(
        waiter.run_until_stalled().is_pending(),
        "A second poll got a permit that was in use. A poll does not mean that its turn has come: \
         does each one look?"
    );
    note("release a permit");
    drop(held);
    let _permit = collect(
        &mut waiter,
        "The waker of the latest poll was not woken. Replace the waiter's waker on \
         every poll.",
    );
}

#[check(stage = 2, points = 1)]
fn waiters_are_served_in_the_order_of_their_first_polls() {
    let semaphore = Semaphore::new(1);
    let mut permit = take(&semaphore);
    let _never_polled = semaphore.acquire();
    let mut waiters = ["c", "b", "a"].map(|name| Task::new(name, semaphore.acquire()));
    waiters.reverse();
    for index in [0, 1, 2, 1, 0] {
        require!(
            waiters[index].run_until_stalled().is_pending(),
            "A waiter went ahead with no permit free. A poll does not mean that its turn has \
             come. Does each poll look whether it is still in the queue?"
        );
    }
    for waiter in &mut waiters {
        note("release a permit");
        drop(permit);
        permit = collect(
            waiter,
            "The permit did not go to the waiter that had queued first. A waiter takes its place \
             at its first poll, once, and keeps it. Does each waiter get a higher ticket than the \
             one before? Does a later poll only change its waker?",
        );
    }
}

#[check(stage = 2, points = 2)]
fn nobody_jumps_the_queue() {
    let jumped = "A newcomer jumped the queue, and took the permit that was released for a \
                  waiter. Set the permit aside for that waiter, or look at the queue first.";
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let mut first = queue("first", &semaphore);
    let mut second = queue("second", &semaphore);
    note("release a permit");
    drop(held);
    note("a newcomer calls `try_acquire`");
    require!(semaphore.try_acquire().is_none(), jumped);
    let mut newcomer = Task::new("newcomer", semaphore.acquire());
    require!(newcomer.run_until_stalled().is_pending(), jumped);
    require!(
        second.run_until_stalled().is_pending(),
        "The second waiter took the permit of the first. Does a release go to the front of the \
         queue?"
    );
    let _permit = collect(
        &mut first,
        "The first waiter did not get the released permit. Does it find out that its turn has \
         come, though the count of free permits is zero?",
    );
}

#[check(stage = 3, points = 1)]
fn run_releases_however_the_job_ends() {
    let semaphore = Semaphore::new(1);
    let _ = Task::new("cancelled", semaphore.run(pending::<()>())).run_until_stalled();
    note("a newcomer calls `try_acquire`");
    require!(
        semaphore.try_acquire().is_some(),
        "A cancelled job kept its permit. Is it released by a line after the await? Let the guard \
         release it."
    );
    for polls in 0..5 {
        let mut task = Task::new("cancelled", semaphore.run(yield_times(1)));
        let _finished = (0..polls).any(|_| task.poll().is_ready());
        drop(task);
        note("a newcomer calls `try_acquire`");
        require!(
            semaphore.try_acquire().is_some(),
            "`run` was dropped at one of its awaits, and the permit was lost. A guard must hold \
             it at every one.",
            "it was dropped after {polls} polls"
        );
    }
    let panics = semaphore.run(async {
        note("the job panics");
        resume_unwind(Box::new(()))
    });
    let _: thread::Result<()> = catch_unwind(AssertUnwindSafe(|| block_on(panics)));
    note("a newcomer calls `try_acquire`");
    require!(
        semaphore.try_acquire().is_some(),
        "A job that panicked kept its permit. Is the permit held by a guard, whose `Drop` also \
         runs in a panic?"
    );
}

#[check(stage = 4, points = 1)]
fn a_cancelled_waiter_returns_its_permit() {
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let chosen = queue("waiter", &semaphore);
    note("release a permit");
    drop(held);
    drop(chosen);
    note("a newcomer calls `try_acquire`");
    let permit = semaphore.try_acquire();
    require!(
        permit.is_some(),
        "The dropped waiter took a permit with it. Its `Drop` must leave the queue \
         and return whatever it was given."
    );
    note("a newcomer calls `try_acquire`");
    require!(
        semaphore.try_acquire().is_none(),
        "The dropped waiter's permit came back twice. Does its `Drop` both release it and add to \
         the count?"
    );
}

#[check(stage = 4, points = 2)]
fn a_cancelled_waiter_passes_its_wake_on() {
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let [first, second, mut third] = ["a", "b", "c"].map(|name| queue(name, &semaphore));
    note("release a permit");
    drop(held);
    drop(first);
    drop(second);
    let _permit = collect(
        &mut third,
        "Two waiters left after their turn had come, and the third was not woken to get the \
         permit. When such a waiter is dropped, pass the permit on and wake the next.",
    );
}

#[derive(Clone, Debug)]
enum Step {
    Queue,
    Release,
    Cancel(usize),
    Poll(usize),
    RunWoken,
}

impl model::Step for Step {}

const PERMITS: usize = 3;

/// The model is the order of `waiters`: the turn has come for as many of the
/// first as there are permits outside `held`.
struct Run<'a> {
    held: Vec<Permit<'a>>,
    waiters: Vec<Waiter<'a>>,
}

impl Run<'_> {
    fn poll(&mut self, place: usize) -> Result<(), Mismatch> {
        let Poll::Ready(permit) = self.waiters[place].run_until_stalled() else { return Ok(()) };
        self.waiters.remove(place);
        self.held.push(permit);
        self.expect(
            self.held.len() + place <= PERMITS,
            "A waiter got a permit out of turn. Can a poll take a permit while an earlier waiter \
             is still queued?",
        )
    }

    fn run_woken(&mut self) -> Result<(), Mismatch> {
        for _ in 0..1_000 {
            let Some(place) = self.waiters.iter().rposition(Task::was_woken) else {
                let busy = self.waiters.is_empty() || self.held.len() == PERMITS;
                return self.expect(
                    busy,
                    "A waiter sleeps while a permit is unused. Several releases or cancellations \
                     can come before the next poll, and each must reach a waiter.",
                );
            };
            self.poll(place)?;
        }
        self.expect(
            false,
            "The waiters wake each other without end. Does a poll that finds nothing wake itself, \
             or another waiter?",
        )
    }

    fn expect(&self, holds: bool, diagnosis: &'static str) -> Result<(), Mismatch> {
        let (held, waiting) = (self.held.len(), self.waiters.len());
        let detail = || format!("{held} of {PERMITS} permits are held, and {waiting} wait");
        if holds { Ok(()) } else { Err(Mismatch { diagnosis, detail: detail() }) }
    }
}

/// Every schedule starts with all permits held.
#[check(stage = 4, points = 2)]
fn any_schedule_keeps_the_count_and_the_order() {
    let step = |rng: &mut Rng| match rng.u8(..10) {
        0..4 => Step::Queue,
        4..7 => Step::Release,
        7 => Step::Cancel(rng.usize(..3)),
        8 => Step::Poll(rng.usize(..4)),
        _ => Step::RunWoken,
    };
    model::compare(100, &|rng| (0..30).map(|_| step(rng)).collect(), &|steps| {
        let semaphore = Semaphore::new(PERMITS);
        let held = (0..PERMITS).map(|_| take(&semaphore)).collect();
        let mut run = Run { held, waiters: Vec::new() };
        for (number, step) in steps.iter().enumerate() {
            let waiting = run.waiters.len();
            match *step {
                Step::Queue => {
                    run.waiters.push(Task::new(&format!("waiter {number}"), semaphore.acquire()));
                    run.poll(waiting)?;
                }
                Step::Release => {
                    if let Some(_permit) = run.held.pop() {
                        note("release a permit");
                    }
                }
                Step::Cancel(place) if place < waiting => drop(run.waiters.remove(place)),
                Step::Poll(place) if place < waiting => run.poll(place)?,
                Step::RunWoken => run.run_woken()?,
                Step::Cancel(_) | Step::Poll(_) => {}
            }
        }
        run.run_woken()?;
        run.waiters.clear();
        run.held.extend((0..=PERMITS).filter_map(|_| semaphore.try_acquire()));
        run.expect(
            run.held.len() == PERMITS,
            "Permits were lost or made along the way. Does the drop of a waiter tell apart one \
             that is queued, one whose turn has come, and one that has finished?",
        )
    });
}

/// One user of the semaphore in a scene. Unlike a `Task`, it can go to another thread.
struct User<'a> {
    semaphore: &'a Semaphore,
    waiting: Option<Pin<Box<Acquire<'a>>>>,
    permit: Option<Permit<'a>>,
    /// That of the latest poll comes last.
    wakers: Vec<CountingWaker>,
    wakes_seen: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Act {
    Release,
    Cancel,
    /// With a new waker. A newcomer calls `acquire` first.
    Poll,
    PollAsBefore,
    Try,
}

impl<'a> User<'a> {
    fn new(semaphore: &'a Semaphore) -> Self {
        Self { semaphore, waiting: None, permit: None, wakers: Vec::new(), wakes_seen: 0 }
    }

    fn act(&mut self, act: Act) {
        match act {
            Act::Release => self.permit = None,
            Act::Cancel => self.waiting = None,
            Act::Try => self.permit = self.semaphore.try_acquire(),
            Act::Poll | Act::PollAsBefore => {
                self.wakers.extend((act == Act::Poll).then(|| CountingWaker::new("waiter")));
                let waker = &self.wakers[self.wakers.len() - 1];
                self.wakes_seen = waker.wakes();
                let acquire =
                    self.waiting.get_or_insert_with(|| Box::pin(self.semaphore.acquire()));
                if let Poll::Ready(permit) =
                    acquire.as_mut().poll(&mut Context::from_waker(waker.waker()))
                {
                    (self.permit, self.waiting) = (Some(permit), None);
                }
            }
        }
    }

    fn is_due_a_poll(&self) -> bool {
        self.waiting.is_some() && self.wakers[self.wakers.len() - 1].wakes() > self.wakes_seen
    }
}

/// Has some of the users in `line` act at once, and then serves whoever still waits.
///
/// In `line`, `H` holds a permit, `F` has given one back, `W` waits, and `N` is a newcomer.
/// So in `FWW`, the first waiter's turn has come. Each act names its user by place.
fn meet(line: &'static str, acts: &'static [(usize, Act)]) {
    if_stuck("Threads used the semaphore at once, and got stuck. Does a call take two locks?");
    race::explore(move || {
        let permits = line.matches(['H', 'F']).count();
        let semaphore = Semaphore::new(permits);
        let mut users: Vec<User<'_>> = line.chars().map(|_| User::new(&semaphore)).collect();
        for (user, role) in users.iter_mut().zip(line.chars()) {
            match role {
                'H' | 'F' => user.permit = Some(take(&semaphore)),
                'W' => {
                    user.act(Act::Poll);
                    require!(user.permit.is_none(), TOO_MANY);
                }
                _ => {}
            }
        }
        line.match_indices('F').for_each(|(place, _)| users[place].act(Act::Release));

        let mut parties = users.iter_mut().enumerate().filter_map(|(place, user)| {
            let &(_, act) = acts.iter().find(|act| act.0 == place)?;
            let name = match act {
                Act::Release => "drop a permit",
                Act::Cancel => "drop a waiter",
                Act::Try => "try_acquire",
                _ if user.waiting.is_none() => "first poll",
                _ => "poll a waiter",
            };
            Some((name, move || user.act(act)))
        });
        match [parties.next(), parties.next(), parties.next()] {
            [Some(a), Some(b), Some(c)] => _ = race::three(a, b, c),
            [Some(a), Some(b), None] => _ = race::two(a, b),
            _ => unreachable!("a scene has two or three acts"),
        }

        let tries = acts.iter().filter(|act| act.1 == Act::Try).count();
        let served = acts.iter().filter(|act| users[act.0].permit.is_some()).count();
        let nobody_waits = !line.contains('W') && acts.iter().all(|act| act.1 != Act::Poll);
        require!(
            !nobody_waits || served >= tries.min(line.matches('F').count()),
            "`try_acquire` found no permit, though one was free all along and nobody waited. Does \
             it give up when another thread gets in its way?"
        );
        serve_the_rest(line, &mut users, permits);
        let free: Vec<_> = (0..=permits).filter_map(|_| semaphore.try_acquire()).collect();
        require!(free.len() <= permits, TOO_MANY);
        require!(
            free.len() == permits,
            "Every permit was given back, and not all can be had. Can one thread get in between \
             another's look and its change to the count or the queue?"
        );
        require!(
            acts.iter()
                .all(|&(place, act)| act != Act::Cancel || users[place].wakers[0].clones() == 0),
            "A waiter was dropped, and the semaphore still holds its waker. Can another thread \
             put its entry back, or move it, as it leaves?"
        );
    });
}

const TOO_MANY: &str = "There were more permits than the semaphore was made with. Can two threads \
                        take the same one, or both give it back?";

/// Polls whoever is woken, and gives the permits back one at a time.
fn serve_the_rest(line: &str, users: &mut [User<'_>], permits: usize) {
    for _ in 0..1_000 {
        if let Some(user) = users.iter_mut().rev().find(|user| user.is_due_a_poll()) {
            user.act(Act::PollAsBefore);
            continue;
        }
        let held = users.iter().filter(|user| user.permit.is_some()).count();
        require!(held <= permits, TOO_MANY);
        if let Some(first) = users.iter().position(|user| user.waiting.is_some()) {
            require!(
                held == permits,
                "A permit is unused, and a waiter sleeps: the waker of its latest poll was not \
                 woken. Can one thread get in between another's look and its change to the queue?"
            );
            // Newcomers that came at once may be in either order.
            require!(
                line[first..].starts_with('N')
                    || users[first..].iter().all(|user| user.permit.is_none()),
                "A permit went past a waiter that had queued earlier. Is there a moment when a \
                 permit counts as free though somebody waits, or when a waiter is out of the queue?"
            );
        }
        let Some(holder) = users.iter_mut().find(|user| user.permit.is_some()) else { return };
        holder.act(Act::Release);
    }
    fail!(
        "The waiters wake each other without end. Does a poll that finds nothing wake itself, or \
         another waiter?"
    );
}

#[check(stage = 4, points = 1, seconds = 10)]
fn a_release_may_meet_any_other_call() {
    use Act::{Poll, PollAsBefore, Release, Try};
    meet("HN", &[(0, Release), (1, Poll)]);
    meet("HN", &[(0, Release), (1, Try)]);
    meet("HW", &[(0, Release), (1, PollAsBefore)]);
    meet("HWW", &[(0, Release), (1, Poll)]);
    meet("HWW", &[(0, Release), (2, Poll)]);
    meet("HWN", &[(0, Release), (2, Poll)]);
    meet("HWN", &[(0, Release), (2, Try)]);
    meet("HFN", &[(0, Release), (2, Try)]);
    meet("HFN", &[(0, Release), (2, Poll)]);
    meet("HFWW", &[(0, Release), (2, Poll)]);
    meet("HH", &[(0, Release), (1, Release)]);
    meet("HHW", &[(0, Release), (1, Release)]);
    meet("HHWWW", &[(0, Release), (1, Release)]);
    meet("HHWN", &[(0, Release), (1, Release), (3, Poll)]);
}

#[check(stage = 4, points = 1, seconds = 10)]
fn a_cancellation_may_meet_any_other_call() {
    use Act::{Cancel, Poll, Release, Try};
    meet("HW", &[(0, Release), (1, Cancel)]);
    meet("HWW", &[(0, Release), (1, Cancel)]);
    meet("HWWW", &[(0, Release), (2, Cancel)]);
    meet("HFWW", &[(0, Release), (2, Cancel)]);
    meet("HWWW", &[(1, Cancel), (2, Cancel)]);
    meet("FWW", &[(1, Cancel), (2, Cancel)]);
    meet("FWWW", &[(1, Cancel), (2, Cancel)]);
    meet("FFWWWW", &[(2, Cancel), (3, Cancel)]);
    meet("HWWW", &[(1, Cancel), (2, Poll)]);
    meet("FWW", &[(1, Cancel), (2, Poll)]);
    meet("FFWWW", &[(2, Poll), (3, Cancel)]);
    meet("HWN", &[(1, Cancel), (2, Poll)]);
    meet("FWN", &[(1, Cancel), (2, Poll)]);
    meet("FWWN", &[(1, Cancel), (3, Poll)]);
    meet("FWWN", &[(1, Cancel), (3, Try)]);
    meet("HWW", &[(0, Release), (1, Cancel), (2, Poll)]);
}

#[check(stage = 4, points = 1, seconds = 10)]
fn threads_may_ask_for_permits_at_once() {
    use Act::{Poll, Release, Try};
    meet("FNN", &[(1, Try), (2, Try)]);
    meet("FFNN", &[(2, Try), (3, Try)]);
    meet("FNN", &[(1, Poll), (2, Try)]);
    meet("HNN", &[(1, Poll), (2, Poll)]);
    meet("FNN", &[(1, Poll), (2, Poll)]);
    meet("FFNN", &[(2, Poll), (3, Poll)]);
    meet("HWN", &[(1, Poll), (2, Poll)]);
    meet("FWW", &[(1, Poll), (2, Poll)]);
    meet("FWN", &[(1, Poll), (2, Try)]);
    meet("FFWN", &[(2, Poll), (3, Poll)]);
    meet("FFWWW", &[(2, Poll), (3, Poll)]);
    meet("HNN", &[(0, Release), (1, Poll), (2, Try)]);

    if_stuck(
        "Two threads ran jobs on one permit, and one was never woken for its turn. Can a release \
         come between a poll's look and its joining of the queue?",
    );
    race::explore(|| {
        let (semaphore, is_running) = (Semaphore::new(1), AtomicBool::new(false));
        let job = async || {
            require!(
                !is_running.swap(true, SeqCst),
                "Two jobs ran at once on one permit. Is the permit held until the job ends? Can \
                 two threads take the same one?"
            );
            is_running.store(false, SeqCst);
        };
        let run = || block_on(semaphore.run(job()));
        race::two(("run a job", run), ("run another", run));
    });

    if_stuck(
        "Two threads each used a semaphore of their own, and got stuck. Do the two share a lock?",
    );
    race::explore(|| {
        race::two(
            ("one semaphore", || serve_a_queue_of_its_own(1)),
            ("another semaphore", || serve_a_queue_of_its_own(3)),
        );
    });
}

fn serve_a_queue_of_its_own(length: usize) {
    let semaphore = Semaphore::new(1);
    let mut permit = take(&semaphore);
    let mut waiters: Vec<_> = (0..length).map(|_| queue("waiter", &semaphore)).collect();
    for waiter in &mut waiters {
        note("release a permit");
        drop(permit);
        permit = collect(
            waiter,
            "Two threads each used a semaphore of their own, and a waiter missed its turn. Do the \
             two share a `static`, such as a counter of tickets?",
        );
    }
}
