//! The hidden checks: one for each rule of the lesson.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::Waker;
use std::thread;

use probe::{check, if_stuck, note, race, require};
use raw_waker::{Notify, vtable, waker};

use crate::visible::support::{Target, watched};

const MISCOUNTED: &str = "The references no longer match the wakers. Each live waker owns \
    exactly one, whether it came from `waker` or from a clone. Which step of the trace changed \
    the count by the wrong amount?";

#[check(stage = 3, points = 2)]
fn wake_by_ref_leaves_the_waker_alive() {
    let target = watched();
    let waker = ManuallyDrop::new(target.waker());
    for wakes in 1..=3 {
        note("call `wake_by_ref`");
        waker.wake_by_ref();
        require!(
            target.notified() == wakes,
            "`wake_by_ref` must notify the target once. Does it call `notify`, and no other entry \
             that does?"
        );
        target.require_references(
            1,
            "`wake_by_ref` released a reference, but its waker lives on and still needs it. An \
             `Arc` from `from_raw` releases one when it is dropped.",
            "`wake_by_ref` added a reference that nothing will release. Does it clone an `Arc`, \
             or add to the count? A borrow needs neither.",
        );
    }
    drop(ManuallyDrop::into_inner(waker));
    target.finish();

    require_a_reference_after_a_panic(
        Waker::wake_by_ref,
        "`notify` panicked in `wake_by_ref`, and the unwinding released the reference of a waker \
         that lives on. A `forget` after the call never runs then. Borrow the target, or put the \
         `Arc` in a `ManuallyDrop` first.",
    );
}

/// A panic may leak a reference, which is safe. It may not take that of a live waker.
fn require_a_reference_after_a_panic(wake: fn(&Waker), diagnosis: &'static str) {
    let target = watched();
    let survivor = ManuallyDrop::new(target.waker());
    target.panic_in_notify();
    let _ = catch_unwind(AssertUnwindSafe(|| wake(&survivor)));
    require!(target.references() >= 1, diagnosis);
}

#[check(stage = 3, points = 2)]
fn the_last_waker_drops_the_target() {
    for end in [drop, Waker::wake] {
        // A rehearsal, to be sure that it is safe to let the spares go.
        let target = watched();
        end(target.waker());
        target.require_references(0, MISCOUNTED, MISCOUNTED);
        require!(target.notified() == 0 || target.was_held_in_notify(), MISCOUNTED);

        let (last, drops) = (target.waker(), target.drops.clone());
        // Keeps the memory, so that only the target's destructor is at stake.
        let _allocation = Arc::downgrade(target.target());
        target.finish();
        note("use up the last waker, by a drop or a `wake`");
        end(last);
        require!(
            drops.dropped() == 1,
            "The last waker has gone, and the target's destructor did not run. Do you cast the \
             pointer to `*const N` before you give it to `Arc`?"
        );
    }
}

#[check(stage = 3, points = 2)]
fn the_vtable_serves_clones_on_any_thread() {
    let target = watched();
    // This also shows that the answer reads the data pointer as the lesson says.
    let first = ManuallyDrop::new(target.waker());
    let data = Arc::into_raw(Arc::clone(target.target())).cast();
    // SAFETY: `data` is what `vtable` asks for, and `Target` is `Send + Sync + 'static`.
    let mut latest = ManuallyDrop::new(unsafe { Waker::new(data, vtable::<Target>()) });
    for wakes in 1..=3 {
        note("clone the waker");
        let clone = latest.clone();
        require!(
            clone.data() == data,
            "A clone lost its data pointer. Does `clone` return the same pointer, and \
             `vtable::<N>()`? Every clone needs the same vtable."
        );
        note("call `wake` on another thread");
        thread::spawn(move || ManuallyDrop::into_inner(latest).wake()).join().unwrap();
        latest = clone;
        require!(
            target.notified() == wakes,
            "A waker made from `vtable`, or a clone of it, did not notify the target once. Does \
             `clone` return `vtable::<N>()`? A clone needs the same vtable."
        );
        target.require_references(2, MISCOUNTED, MISCOUNTED);
    }
    drop([first, latest].map(ManuallyDrop::into_inner));
    target.require_references(0, MISCOUNTED, MISCOUNTED);
    target.finish();

    require_a_reference_after_a_panic(
        |waker| Waker::wake(Waker::clone(waker)),
        "`notify` panicked in `wake`, and the unwinding released more than that waker's one \
         reference. Every `Arc` from `from_raw` that is alive during the call releases one.",
    );
}

#[check(stage = 3, points = 1)]
fn any_target_type_works() {
    /// Lies further from the `Arc`'s counts than most types do.
    #[repr(align(64))]
    struct Aligned(AtomicUsize);

    impl Notify for Aligned {
        fn notify(&self) {
            self.0.fetch_add(1, SeqCst);
        }
    }

    let other = watched();
    drop(other.waker());
    other.require_references(0, MISCOUNTED, MISCOUNTED);
    other.finish();

    let wrong = "The count or the wakes went wrong for a second type of target. Does every entry \
                 cast the pointer to `*const N`? That matters, since the place of the count \
                 depends on the type.";
    let aligned = Arc::new(Aligned(AtomicUsize::new(0)));
    let spares = ManuallyDrop::new(vec![aligned; 16]);
    note("call `waker` for a second type of target");
    let first: ManuallyDrop<Waker> = ManuallyDrop::new(waker(Arc::clone(&spares[0])));
    note("clone the waker");
    let second = first.clone();
    require!(Arc::strong_count(&spares[0]) == 18, wrong);
    note("call `wake_by_ref` and `wake` on one, and drop the other");
    first.wake_by_ref();
    ManuallyDrop::into_inner(first).wake();
    drop(ManuallyDrop::into_inner(second));
    require!(Arc::strong_count(&spares[0]) == 16 && spares[0].0.load(SeqCst) == 2, wrong);
    drop(ManuallyDrop::into_inner(spares));
}

/// Counts in statics, so that it is still safe to use once it has been dropped.
struct Contested;

static NOTIFIED: AtomicUsize = AtomicUsize::new(0);
static DROPPED: AtomicUsize = AtomicUsize::new(0);

impl Notify for Contested {
    fn notify(&self) {
        NOTIFIED.fetch_add(1, SeqCst);
        require!(
            DROPPED.load(SeqCst) == 0,
            "The target was dropped before `notify` had returned. Does `wake` hold its reference \
             until then?"
        );
    }
}

impl Drop for Contested {
    fn drop(&mut self) {
        DROPPED.fetch_add(1, SeqCst);
    }
}

/// A way to use a waker up: its name, how often it wakes, and the calls.
type Ending = (&'static str, usize, fn(Waker));

const ENDINGS: [Ending; 4] = [
    ("drop", 0, drop),
    ("wake", 1, Waker::wake),
    ("wake_by_ref, drop", 1, |waker| waker.wake_by_ref()),
    ("clone, drop both", 0, |waker| drop([waker.clone(), waker])),
];

#[check(stage = 3, points = 1, seconds = 10)]
fn the_last_two_wakers_may_be_used_at_once() {
    if_stuck(
        "Two wakers were used at once, and a call never returned. Does an entry take a lock, or \
         wait for the count to change?",
    );
    for (index, (first, first_wakes, a)) in ENDINGS.into_iter().enumerate() {
        // A rehearsal, to be sure that it is safe to do without the spares.
        let target = watched();
        a(target.waker());
        target.require_references(0, MISCOUNTED, MISCOUNTED);
        target.finish();

        for &(second, second_wakes, b) in &ENDINGS[..=index] {
            race::explore(move || {
                NOTIFIED.store(0, SeqCst);
                DROPPED.store(0, SeqCst);
                let target = Arc::new(Contested);
                // These keep the memory, even if the target is dropped more than once.
                let weak = ManuallyDrop::new([(); 4].map(|()| Arc::downgrade(&target)));
                let wakers: [Waker; 2] = [waker(Arc::clone(&target)), waker(target)];
                let [one, other] = wakers;
                race::two((first, || a(one)), (second, || b(other)));
                require!(
                    weak[0].strong_count() == 0 && DROPPED.load(SeqCst) == 1,
                    "The last two wakers have gone, and the target was not dropped exactly once, \
                     with no reference left. Does an entry act on a count that it read earlier?"
                );
                require!(
                    NOTIFIED.load(SeqCst) == first_wakes + second_wakes,
                    "Two wakers were used at once, and `notify` was not called once for each \
                     wake. Does an entry skip it because of something that the other thread did?"
                );
                drop(ManuallyDrop::into_inner(weak));
            });
        }
    }
}
