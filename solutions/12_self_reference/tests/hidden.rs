//! The hidden checks: one for each rule of the lesson.

use std::future::ready;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::ptr;
use std::task::Context;

use probe::{CountingWaker, Gate, check, fail, if_stuck, note, require, require_eq, spy};
use self_reference::{Begun, Reader, begin};

use crate::visible::support::{TEXT, require_read, require_started};

#[check(stage = 2, points = 1)]
fn a_new_reader_has_nothing_to_read() {
    note("call `Reader::new`, and pin the reader");
    let mut reader = pin!(Reader::new(TEXT));
    require!(
        reader.cursor().is_null(),
        "`new` should leave the cursor null. Its result is about to move, so any address that it \
         took would be stale."
    );
    for count in [0, 3] {
        note(format!("before `start`, call `read({count})`"));
        let Ok(is_empty) =
            catch_unwind(AssertUnwindSafe(|| reader.as_mut().read(count).is_empty()))
        else {
            fail!(
                "`read` panicked before `start`. Does it look for a null cursor before it does \
                 sums with it?"
            )
        };
        require!(
            is_empty && reader.cursor().is_null(),
            "Before `start`, `read` should return no bytes and leave the cursor null. Does it \
             look for a null cursor first?"
        );
    }
}

#[check(stage = 2, points = 3)]
fn the_cursor_follows_every_read() {
    for counts in [[1, 0, 7, 1], [8, 0, 1, 0], [5, 5, 5, 5], [2, usize::MAX, usize::MAX, 1]] {
        note("call `Reader::new`, and pin the reader");
        let mut reader = pin!(Reader::new(TEXT));
        note("call `start`");
        reader.as_mut().start();
        require_started(&reader);
        let mut position = 0;
        for count in counts {
            require_read(reader.as_mut(), position, count);
            position += count.min(TEXT.len() - position);
        }
    }
}

#[check(stage = 2, points = 1)]
fn start_rewinds() {
    note("call `Reader::boxed`");
    let mut reader = Reader::boxed(TEXT);
    for count in [3, 8, 2] {
        require_started(&reader);
        require_read(reader.as_mut(), 0, count);
        note("call `start`");
        reader.as_mut().start();
        require_eq!(
            reader.cursor(),
            reader.buffer().as_ptr(),
            "A second `start` should go back to the first byte. Does it skip that when the cursor \
             is set already?"
        );
    }
}

#[check(stage = 2, points = 1)]
fn the_reader_points_into_itself() {
    note("call `Reader::boxed`");
    let reader = Reader::boxed(TEXT);
    require_started(&reader);
    let start = ptr::from_ref::<Reader>(&reader).addr();
    require!(
        (start..start + size_of::<Reader>()).contains(&reader.buffer().as_ptr().addr()),
        "The buffer is not inside the reader. Keep it an inline array: one on the heap never moves."
    );
    // SAFETY: the original is left in place. The copy is never dropped, and is
    // only asked for an address.
    let copy = ManuallyDrop::new(unsafe { ptr::read::<Reader>(&*reader) });
    require!(
        copy.cursor() == reader.cursor(),
        "A copy of the reader's bytes gave another cursor. Is it worked out from an offset? That \
         is often the better design, but here it must be a stored pointer, as a reference in an \
         `async` block is."
    );
}

#[check(stage = 3, points = 2)]
fn begin_polls_once_with_the_callers_waker() {
    if_stuck(
        "`begin` did not return. Does it wait for the future? Poll it once, and hand it back if it \
         is pending.",
    );
    let waker = CountingWaker::new("caller");
    let context = &mut Context::from_waker(waker.waker());
    note("call `begin` on a future that is ready");
    let Begun::Done(7) = begin(ready(7_u8), context) else {
        fail!(
            "The future was ready at its first poll, so `begin` should return `Done` with its \
             output. Does it poll, and match on the result?"
        )
    };

    let gate = Gate::new("the way for the future to finish");
    let (future, seen) = spy("future", gate.wait());
    note("call `begin` on a future that has to wait");
    let _waiting = begin(future, context);
    require_eq!(
        seen.polls(),
        1,
        "`begin` should poll the future exactly once. Does it poll in a loop, or not at all?"
    );
    gate.open();
    require!(
        waker.wakes() > 0,
        "The future's wake did not reach the caller. Poll it with the context that you were given."
    );
}
