//! The visible checks. `cargo test` in this folder runs them on your answer.

pub mod support;

use std::task::{Context, Waker};

use probe::{Gate, Task, anchored, check, fail, if_stuck, note, require, require_eq};
use self_reference::{Begun, Loose, Reader, begin};
use support::{TEXT, require_read, require_started};

/// The problem itself. It is safe to look at, because nothing reads through the pointer.
#[check(stage = 1, points = 2)]
fn a_move_leaves_the_pointer_behind() {
    let addresses = |when: &str, loose: &Loose| -> (*const u8, *const u8) {
        note(format!("{when}: buffer {:p}, cursor {:p}", loose.buffer(), loose.cursor()));
        (loose.buffer().as_ptr(), loose.cursor())
    };
    let mut loose = Loose::new(TEXT);
    loose.start();
    let (buffer, cursor) = addresses("started", &loose);
    require_eq!(
        cursor,
        buffer,
        "`Loose::start` should point the cursor at the value's own buffer. Does it take the \
         address of the field, and not of a copy? An array is `Copy`."
    );

    let mut moved = Box::new(loose);
    let (new_buffer, old_cursor) = addresses("moved", &moved);
    require!(
        new_buffer != buffer && old_cursor == cursor,
        "A move should take the buffer along and leave the cursor as it was. Keep the buffer \
         inline, and the cursor as a stored pointer."
    );
    note("call `start` again");
    moved.start();
    require_eq!(
        moved.cursor(),
        new_buffer,
        "`Loose::start` should set the cursor each time. Does it skip that when the cursor is set \
         already?"
    );
}

/// The box may move as much as it likes, since the reader inside it does not.
#[check(stage = 2, points = 2)]
fn a_boxed_reader_survives_a_move() {
    note("call `Reader::boxed`");
    let mut reader = Reader::boxed(TEXT);
    require_started(&reader);
    require_read(reader.as_mut(), 0, 3);
    note("move the box into a `Vec`");
    let mut readers = Vec::from([reader]);
    require_read(readers[0].as_mut(), 3, 3);
}

/// The compiler's version of `Reader`.
#[check(stage = 3, points = 2)]
fn begin_drives_a_block_that_borrows_its_local() {
    if_stuck(
        "`begin`, or the future that it handed back, never finished. Does `begin` wait for the \
         future? Poll it once, and hand it back if it is pending.",
    );
    let context = &mut Context::from_waker(Waker::noop());
    let gate = Gate::new("the way for the future to finish");
    let early = "`begin` returned `Done` for a future that was pending. Does it poll more than \
        once?";

    // First a future that can tell if it moves, and comes to no harm if it does.
    let (future, anchor) = anchored(gate.wait());
    note("call `begin` on a future that has to wait");
    let Begun::Waiting(mut future) = begin(future, context) else { fail!(early) };
    note("poll the future that `begin` handed back");
    let _ = future.as_mut().poll(context);
    anchor.require_unmoved();

    let block = async {
        let buffer = TEXT;
        let rest = &buffer[3..];
        gate.wait().await;
        rest[0]
    };
    note("call `begin` on a block that borrows its local");
    let Begun::Waiting(block) = begin(block, context) else { fail!(early) };
    gate.open();
    require_eq!(
        Task::new("block", block).finish(),
        b'n',
        "The block lost track of its local. Is the future moved after its first poll?"
    );
}
