//! The hidden checks: one for each rule of the lesson.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use pin_projection::{Cancellable, Counted};
use probe::{Anchor, Gate, Spy, Task, check, note, require, require_eq};

use crate::visible::support::{Inner, inner, poll};

const NOT_INLINE: &str = "The inner future was polled outside its wrapper. Keep it inline, with \
    no `Box`, and poll it where it lies.";

const STILL_THERE: &str = "The inner future's destructor panicked, and the future was then polled, \
    or not dropped exactly once. Do you count on a line after `drop_in_place`? It does not run \
    then. `Pin::set` and plain assignment write the new value even in a panic.";

/// Polls a wrapper three times while its inner future is pending.
fn poll_a_while<T>(wrapper: Pin<&mut dyn Future<Output = T>>, seen: &Spy) {
    let mut task = Task::new("wrapper", wrapper);
    for polls in 1..=3 {
        require!(
            task.poll_with_new_waker().is_pending(),
            "The inner future was pending, so the wrapper should be too. Does it return `Pending` \
             then? Does it poll the inner future at all?"
        );
        require_eq!(
            seen.polls(),
            polls,
            "Poll the inner future once for each of your own polls. Is there a loop, or a second \
             call of its `poll`?"
        );
        require!(
            task.can_be_woken(),
            "The inner future did not get the latest waker. Pass on your own context."
        );
    }
    // The task only borrows the wrapper, and its drop would be traced as the wrapper's.
    std::mem::forget(task);
}

fn require_dropped_in_place(anchor: &Anchor, seen: &Spy) {
    require!(
        seen.dropped(),
        "The wrapper was dropped, and the inner future never was. Is it in a `ManuallyDrop`, or \
         forgotten?"
    );
    anchor.require_unmoved();
}

#[derive(Clone, Copy, PartialEq)]
enum PanicsIn {
    Poll,
    Drop,
}

/// A future that owns nothing, so that a second drop is counted and frees nothing twice.
struct Faulty<'a> {
    panics_in: PanicsIn,
    drops: &'a Cell<usize>,
}

impl Future for Faulty<'_> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        require!(self.drops.get() == 0, STILL_THERE);
        if self.panics_in == PanicsIn::Poll {
            note("the inner future panics in `poll`");
            resume_unwind(Box::new(()));
        }
        Poll::Ready(())
    }
}

impl Drop for Faulty<'_> {
    fn drop(&mut self) {
        note("the inner future is dropped");
        self.drops.set(self.drops.get() + 1);
        if self.panics_in == PanicsIn::Drop && self.drops.get() == 1 {
            note("its destructor panics");
            resume_unwind(Box::new(()));
        }
    }
}

fn survive(action: &mut dyn FnMut()) {
    let _ = catch_unwind(AssertUnwindSafe(action));
}

/// `scenario` wraps the future, provokes its panic, and drops the wrapper.
fn require_one_drop(panics_in: PanicsIn, scenario: fn(Faulty<'_>)) {
    let drops = Cell::new(0);
    survive(&mut || scenario(Faulty { panics_in, drops: &drops }));
    let diagnosis = match panics_in {
        PanicsIn::Poll => {
            "The inner future's `poll` panicked, and it was then dropped twice or never. At that \
             call, the wrapper must be in a state that is right to drop."
        }
        PanicsIn::Drop => STILL_THERE,
    };
    require!(drops.get() == 1, diagnosis, "it was dropped {} times", drops.get());
}

#[check(stage = 1, points = 1)]
fn inner_gives_the_pinned_future() {
    let gate = Gate::new("the way for the inner future to finish");
    let (future, anchor, seen) = inner(&gate);
    let mut wrapper = pin!(Counted::new(future));
    note("call `inner`, to poll the inner future directly");
    let future: Pin<&mut Inner> = wrapper.as_mut().inner();
    require!(
        poll(future).is_pending() && seen.polls() == 1,
        "`inner` should only hand out the future. Does it poll it too?"
    );
    gate.open();
    require_eq!(
        poll(wrapper),
        Poll::Ready((7, 1)),
        "Only polls of the wrapper itself should count. Does `inner` add to the count, or does \
         `poll` count by calling it?"
    );
    anchor.require_unmoved();
}

#[check(stage = 1, points = 3)]
fn counted_keeps_the_future_in_place() {
    for finish in [true, false] {
        let gate = Gate::new("the way for the inner future to finish");
        let (future, anchor, seen) = inner(&gate);
        let mut wrapper = Box::pin(Counted::new(future));
        poll_a_while(wrapper.as_mut(), &seen);
        require!(anchor.is_inside::<Counted<Inner>>(&wrapper), NOT_INLINE);
        if finish {
            gate.open();
            let expected = Poll::Ready((7, 4));
            require_eq!(
                poll(wrapper.as_mut()),
                expected,
                "`Counted` should give the output and its polls. Is each poll counted once, in \
                 the field itself?"
            );
        }
        note("drop the wrapper");
        drop(wrapper);
        require_dropped_in_place(&anchor, &seen);
    }
    for panics_in in [PanicsIn::Poll, PanicsIn::Drop] {
        require_one_drop(panics_in, |future| _ = poll(pin!(Counted::new(future))));
    }
}

#[check(stage = 2, points = 2)]
fn cancellable_keeps_the_future_in_place() {
    let (future, anchor, seen) = inner(&Gate::new("the way for the inner future to finish"));
    let mut wrapper = Box::pin(Cancellable::new(future));
    poll_a_while(wrapper.as_mut(), &seen);
    require!(anchor.is_inside::<Cancellable<Inner>>(&wrapper), NOT_INLINE);
    note("drop the wrapper");
    drop(wrapper);
    require_dropped_in_place(&anchor, &seen);
    require_one_drop(PanicsIn::Poll, |future| _ = poll(pin!(Cancellable::new(future))));
}

#[check(stage = 3, points = 1)]
fn a_cancelled_future_is_never_polled() {
    let gate = Gate::new("the way for the inner future to finish");
    gate.open();
    let (future, _, seen) = inner(&gate);
    let mut wrapper = pin!(Cancellable::new(future));
    note("call `cancel`");
    wrapper.as_mut().cancel();
    note("call `cancel`");
    wrapper.as_mut().cancel();
    require_eq!(
        poll(wrapper),
        Poll::Ready(None),
        "After `cancel`, the wrapper should give `None`. Does `poll` return `Ready(None)` when \
         the `Option` is empty?"
    );
    require!(
        seen.polls() == 0 && seen.dropped(),
        "`cancel` should drop the inner future without polling it. Does it set the `Option` to \
         `None`, and do nothing else?"
    );
    require_one_drop(PanicsIn::Drop, |future| {
        let mut wrapper = pin!(Cancellable::new(future));
        note("call `cancel`");
        survive(&mut || wrapper.as_mut().cancel());
        let _ = poll(wrapper);
    });
}

#[check(stage = 3, points = 2)]
fn a_finished_future_is_dropped_at_once() {
    let gate = Gate::new("the way for the inner future to finish");
    let (future, anchor, seen) = inner(&gate);
    let mut wrapper = pin!(Cancellable::new(future));
    poll_a_while(wrapper.as_mut(), &seen);
    gate.open();
    require_eq!(
        poll(wrapper.as_mut()),
        Poll::Ready(Some(7)),
        "The wrapper should give `Some(output)`. Does it keep the output while it drops the \
         future?"
    );
    require!(
        seen.dropped(),
        "The inner future has finished, and the wrapper still holds it. Drop it then."
    );
    anchor.require_unmoved();
    note("call `cancel`");
    wrapper.cancel();
    require_one_drop(PanicsIn::Drop, |future| _ = poll(pin!(Cancellable::new(future))));
}
