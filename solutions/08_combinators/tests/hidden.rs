//! The hidden checks: one for each rule of the lesson.

use std::future::poll_fn;
use std::task::Poll::{Pending, Ready};

use combinators::{Either, join, select, timeout};
use probe::wakes::{Boxed, Events};
use probe::{Task, check, if_stuck, note, race, require, spy};

use crate::visible::support::{Child, READY_TOO_SOON, child, release};

const READY_BEFORE_EITHER: &str = "The combinator was ready before either child was. Does it take \
    a `Pending` for a result?";

type Combinator = fn(Child<()>, Child<()>) -> Task<'static, ()>;

/// The three combinators, with their outputs thrown away.
const ALL: [Combinator; 3] = [
    |a, b| without_output("join", join(a, b)),
    |a, b| without_output("select", select(a, b)),
    |a, b| without_output("timeout", timeout(a, b)),
];

/// Unlike an `async` block, this keeps the combinator alive after it has finished.
fn without_output(name: &str, combinator: impl Future + 'static) -> Task<'static, ()> {
    let mut combinator = Box::pin(combinator);
    Task::new(name, poll_fn(move |context| combinator.as_mut().poll(context).map(drop)))
}

#[check(stage = 1, points = 2)]
fn join_lets_go_of_a_finished_child() {
    for first in 0..2 {
        let ((a, left), (b, right)) = (child("a", ()), child("b", ()));
        let remotes = [left, right];
        let mut task = ALL[0](a, b);
        for (remote, last) in [(&remotes[first], false), (&remotes[1 - first], true)] {
            let poll = release(&mut task, remote);
            require!(
                poll.is_ready() == last,
                "`join` must be ready once both children are. Does it look at both outputs after \
                 it has polled?"
            );
            require!(
                remote.spy.dropped(),
                "`join` kept a finished child alive, with whatever it holds. Drop it at once."
            );
        }
    }
}

#[check(stage = 2, points = 2)]
fn select_prefers_its_first_child() {
    for polls in 0..4 {
        let ((a, left), (b, right)) = (child("a", 1_u32), child("b", 2_u32));
        let mut task = Task::new("select", select(a, b));
        require!((0..polls).all(|_| task.poll().is_pending()), READY_BEFORE_EITHER);
        right.gate.open();
        left.gate.open();
        require!(
            matches!(task.run_until_stalled(), Ready(Either::Left(1))),
            "Both children were ready, so `a` must win. Poll it first, on every poll."
        );
        require!(
            !right.spy.finished(),
            "`a` had won, and `b` was polled all the same, so its output was thrown away. Does \
             `select` return as soon as `a` is ready, before it polls `b`?"
        );
    }
}

fn require_both_dropped(combine: Combinator) {
    for winner in 0..2 {
        let ((a, left), (b, right)) = (child("a", ()), child("b", ()));
        let remotes = [left, right];
        let mut task = combine(a, b);
        require!(
            release(&mut task, &remotes[winner]).is_ready(),
            "One child finished, and the combinator still waited for the other. Does it return in \
             the poll in which either child is ready?"
        );
        require!(
            remotes.iter().all(|remote| remote.spy.dropped()),
            "The combinator has finished, and a child is still alive, with whatever it holds. Drop \
             the loser, and the winner too, before you return `Ready`."
        );
    }
}

#[check(stage = 2, points = 1)]
fn the_loser_is_dropped() {
    require_both_dropped(ALL[1]);
}

#[check(stage = 3, points = 1)]
fn a_ready_value_beats_the_deadline() {
    for polls in 0..3 {
        let ((deadline, clock), (work, remote)) = (child("deadline", ()), child("work", 7_u32));
        let mut task = Task::new("timeout", timeout(deadline, work));
        require!((0..polls).all(|_| task.poll().is_pending()), READY_BEFORE_EITHER);
        clock.gate.open();
        remote.gate.open();
        require!(
            matches!(task.run_until_stalled(), Ready(Ok(7))),
            "The future and the deadline were both ready, and `timeout` did not give the output. \
             Poll the inner future first."
        );
    }
}

#[check(stage = 3, points = 1)]
fn timeout_drops_both_children() {
    require_both_dropped(ALL[2]);
}

#[check(stage = 3, points = 1)]
fn children_are_untouched_at_the_call_and_go_with_a_drop() {
    for combine in ALL {
        for polls in 0..2 {
            let ((a, left), (b, right)) = (child("a", ()), child("b", ()));
            let mut task = combine(a, b);
            require!(
                left.spy.polls() + right.spy.polls() == 0,
                "A child was polled at the call. Nothing may happen before the first poll. Is it \
                 still an `async fn`?"
            );
            let _finished = (0..polls).any(|_| task.poll().is_ready());
            note("drop the combinator");
            drop(task);
            require!(
                left.spy.dropped() && right.spy.dropped(),
                "The combinator was dropped, and a child lives on. Dropping must cancel both. Is \
                 a child leaked, or held by something other than the future?"
            );
        }
    }
}

#[check(stage = 3, points = 1)]
fn a_busy_child_does_not_starve_the_other() {
    for combine in ALL {
        for busy_is_first in [true, false] {
            let mut polls = 0;
            let busy: Boxed = Box::pin(poll_fn(move |context| {
                polls += 1;
                require!(polls < 1000, "A pending child was polled in a loop. Return `Pending`.");
                context.waker().wake_by_ref();
                Pending
            }));
            let ((busy, _), (quiet, remote)) = (spy("busy", busy), child("quiet", ()));
            let mut task = if busy_is_first { combine(busy, quiet) } else { combine(quiet, busy) };
            for _ in 0..4 {
                let before = remote.spy.polls();
                require!(task.poll_with_new_waker().is_pending(), READY_BEFORE_EITHER);
                require!(
                    remote.spy.polls() > before,
                    "One child was starved while the other was pending. Poll every unfinished \
                     child on every poll."
                );
            }
        }
    }
}

#[check(stage = 3, points = 1, seconds = 10)]
fn a_child_may_be_woken_in_the_middle_of_a_poll() {
    if_stuck(
        "A child was woken from another thread during a poll, and a call never returned. Does the \
         combinator hold a lock, or wait, while it polls?",
    );
    // A child that needs no event is ready at once, and one that needs two never is.
    for (index, needs) in
        [(0, [1, 0]), (0, [0, 1]), (0, [1, 1]), (1, [1, 2]), (1, [2, 1]), (2, [1, 2]), (2, [2, 1])]
    {
        for earlier_polls in 0..2 {
            race::explore(move || {
                let events = [Events::default(), Events::default()];
                let [a, b] = [0, 1].map(|n| spy(["a", "b"][n], events[n].after(needs[n])).0);
                let mut task = ALL[index](a, b);
                let waits = (0..earlier_polls).all(|_| task.poll().is_pending());
                require!(waits, READY_TOO_SOON);
                let wake = || (0..2).filter(|&n| needs[n] == 1).for_each(|n| events[n].wake());
                let (poll, ()) = race::two(("poll", || task.poll_with_new_waker()), ("wake", wake));
                require!(
                    poll.is_ready() || task.was_woken() && task.run_until_stalled().is_ready(),
                    "A child became ready on another thread, and the task was not woken to finish. \
                     Does every unfinished child get this poll's own waker?"
                );
            });
        }
    }
}
