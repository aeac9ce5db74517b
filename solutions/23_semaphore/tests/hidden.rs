//! The hidden checks: one for each rule of the lesson.

use std::future::pending;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::task::Poll;
use std::thread;

use probe::model::{self, Mismatch, Rng};
use probe::threads::until_asleep;
use probe::{Gate, Task, block_on, check, if_stuck, require, yield_times};
use semaphore::{Permit, Semaphore};

use crate::visible::support::{Waiter, collect, queue, take};

#[check(points = 2)]
fn waiters_are_served_in_the_order_of_their_first_polls() {
    let semaphore = Semaphore::new(1);
    let mut permit = take(&semaphore);
    let _never_polled = semaphore.acquire();
    let mut waiters = ["c", "b", "a"].map(|name| Task::new(name, semaphore.acquire()));
    waiters.reverse();
    for index in [0, 1, 2, 1, 0] {
        require!(
            waiters[index].run_until_stalled().is_pending(),
            "A waiter went ahead with no permit free. A poll does not mean that its turn \
             has come."
        );
    }
    for waiter in &mut waiters {
        drop(permit);
        permit = collect(
            waiter,
            "The permit did not go to the waiter that had queued first. A waiter takes \
             its place at its first poll, once, and keeps it.",
        );
    }
}

#[check(points = 2)]
fn nobody_jumps_the_queue() {
    let jumped = "A newcomer jumped the queue, and took the permit that was released for a \
                  waiter. Set the permit aside for that waiter, or look at the queue first.";
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let mut first = queue("first", &semaphore);
    let mut second = queue("second", &semaphore);
    drop(held);
    require!(semaphore.try_acquire().is_none(), jumped);
    require!(Task::new("newcomer", semaphore.acquire()).run_until_stalled().is_pending(), jumped);
    require!(
        second.run_until_stalled().is_pending(),
        "The second waiter took the permit of the first."
    );
    let _permit = collect(&mut first, "The first waiter did not get the released permit.");
}

#[check(points = 1)]
fn the_latest_waker_is_woken() {
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let mut waiter = queue("waiter", &semaphore);
    waiter.replace_waker();
    require!(
        waiter.run_until_stalled().is_pending(),
        "A second poll got a permit that was in use."
    );
    drop(held);
    let _permit = collect(
        &mut waiter,
        "The waker of the latest poll was not woken. Replace the waiter's waker on \
         every poll.",
    );
}

#[check(points = 1)]
fn a_cancelled_waiter_leaves_the_queue() {
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let waker = probe::CountingWaker::new("cancelled");
    let mut cancelled = Box::pin(semaphore.acquire());
    let _ = cancelled.as_mut().poll(&mut std::task::Context::from_waker(waker.waker()));
    let mut next = queue("next", &semaphore);
    drop(cancelled);
    require!(
        waker.clones() == 0,
        "A dropped waiter's waker is still in the queue, and keeps its task in \
         memory. Remove the entry in `Drop`."
    );
    require!(
        next.run_until_stalled().is_pending(),
        "A dropped waiter gave back a permit that it never had."
    );
    drop(held);
    let _permit = collect(&mut next, "The permit went to a waiter that had left the queue.");
}

#[check(points = 2)]
fn a_cancelled_waiter_returns_its_permit() {
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let chosen = queue("chosen", &semaphore);
    drop(held);
    drop(chosen);
    let permit = semaphore.try_acquire();
    require!(
        permit.is_some(),
        "The dropped waiter took a permit with it. Its `Drop` must leave the queue \
         and return whatever it was given."
    );
    require!(semaphore.try_acquire().is_none(), "The dropped waiter's permit came back twice.");
}

#[check(points = 2)]
fn a_cancelled_waiter_passes_its_wake_on() {
    let semaphore = Semaphore::new(1);
    let held = take(&semaphore);
    let [first, second, mut third] = ["a", "b", "c"].map(|name| queue(name, &semaphore));
    drop(held);
    drop(first);
    drop(second);
    let _permit = collect(
        &mut third,
        "The only wake went to a waiter that then left. When a waiter is dropped \
         after its turn has come, wake the next.",
    );
}

#[check(points = 1)]
fn a_release_during_a_poll_is_not_lost() {
    if_stuck(
        "Another thread released between the look at the permits and the storing of \
         the waker, so nobody was woken. Do both under one lock.",
    );
    for polled_before in [false, true] {
        let (semaphore, go) = (Semaphore::new(1), Gate::new("release"));
        let held = take(&semaphore);
        let mut waiter = Task::new("waiter", semaphore.acquire());
        if polled_before {
            let _ = waiter.poll();
        }
        let in_the_clone = go.clone();
        waiter.replace_waker().on_next_clone(move || {
            in_the_clone.open();
            let _ = until_asleep();
        });
        thread::scope(|scope| {
            scope.spawn(|| {
                go.block();
                drop(held);
            });
            let poll = waiter.poll();
            go.open();
            if poll.is_pending() {
                waiter.wait_for_wake();
                drop(waiter.finish());
            }
        });
    }
}

#[check(points = 1)]
fn run_releases_however_the_job_ends() {
    let semaphore = Semaphore::new(1);
    let _ = Task::new("cancelled", semaphore.run(pending::<()>())).run_until_stalled();
    require!(
        semaphore.try_acquire().is_some(),
        "A cancelled job kept its permit. Let the guard release it, not a line after \
         the await."
    );
    for polls in 0..5 {
        let mut task = Task::new("cancelled", semaphore.run(yield_times(1)));
        let _finished = (0..polls).any(|_| task.poll().is_ready());
        drop(task);
        require!(
            semaphore.try_acquire().is_some(),
            "`run` was dropped at one of its awaits, and the permit was lost. A guard must hold \
             it at every one.",
            "it was dropped after {polls} polls"
        );
    }
    let panics = semaphore.run(async { resume_unwind(Box::new(())) });
    let _: thread::Result<()> = catch_unwind(AssertUnwindSafe(|| block_on(panics)));
    require!(semaphore.try_acquire().is_some(), "A job that panicked kept its permit.");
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
        self.expect(self.held.len() + place <= PERMITS, "A waiter got a permit out of turn.")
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
        self.expect(false, "The waiters wake each other without end.")
    }

    fn expect(&self, holds: bool, diagnosis: &'static str) -> Result<(), Mismatch> {
        let (held, waiting) = (self.held.len(), self.waiters.len());
        let detail = || format!("{held} of {PERMITS} permits are held, and {waiting} wait");
        if holds { Ok(()) } else { Err(Mismatch { diagnosis, detail: detail() }) }
    }
}

/// Every schedule starts with all permits held.
#[check(points = 2)]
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
                    run.waiters.push(Task::new(&format!("w{number}"), semaphore.acquire()));
                    run.poll(waiting)?;
                }
                Step::Release => drop(run.held.pop()),
                Step::Cancel(place) if place < waiting => drop(run.waiters.remove(place)),
                Step::Poll(place) if place < waiting => run.poll(place)?,
                Step::RunWoken => run.run_woken()?,
                Step::Cancel(_) | Step::Poll(_) => {}
            }
        }
        run.run_woken()?;
        run.waiters.clear();
        run.held.extend((0..=PERMITS).filter_map(|_| semaphore.try_acquire()));
        run.expect(run.held.len() == PERMITS, "Permits were lost or made along the way.")
    });
}
