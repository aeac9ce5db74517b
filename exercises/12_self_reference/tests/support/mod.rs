//! What the visible and hidden checks share.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;

use probe::{fail, note, require, require_eq};
use self_reference::Reader;

pub const TEXT: [u8; 8] = *b"pinned!?";

/// Compares addresses only. Checks call it before they let a reader use its
/// cursor, so that a wrong answer is caught before it reads through one.
#[track_caller]
pub fn require_cursor(reader: &Reader, position: usize, diagnosis: &'static str) {
    let buffer: &[u8; 8] = reader.buffer();
    let cursor: *const u8 = reader.cursor();
    note(format!("buffer {buffer:p}, cursor {cursor:p}"));
    require_eq!(cursor, buffer.as_ptr().wrapping_add(position), diagnosis);
}

#[track_caller]
pub fn require_started(reader: &Reader) {
    require!(
        !reader.cursor().is_null(),
        "The reader should have been started, and its cursor is still null. Does `boxed` call \
         `start`, and does `start` set the cursor?"
    );
    require_cursor(
        reader,
        0,
        "The cursor is not at the start of the reader's own buffer. Does it hold an address from \
         before a move? Pin first, then take the address. Or is it the address of a copy? An \
         array is `Copy`, so take that of the field itself.",
    );
}

/// Reads `count` bytes from a reader of [`TEXT`] that is at `position`.
#[track_caller]
pub fn require_read(mut reader: Pin<&mut Reader>, position: usize, count: usize) {
    let expected = &TEXT[position..][..count.min(TEXT.len() - position)];
    let first = reader.buffer().as_ptr().wrapping_add(position);
    note(format!("at position {position}, call `read({count})`"));
    let pinned = reader.as_mut();
    let bytes: &[u8] =
        catch_unwind(AssertUnwindSafe(|| pinned.read(count))).unwrap_or_else(|panic| {
            if count == expected.len() {
                resume_unwind(panic);
            }
            fail!(
                "`read` panicked when it was asked for more than is left. Any `count` is allowed, \
                 even `usize::MAX`: cut it down to what is left before you add it to anything.",
                "it was asked for {count} bytes at position {position}"
            )
        });
    require_eq!(
        bytes.len(),
        expected.len(),
        "`read` should return `count` bytes, or all that are left after the cursor if that is \
         fewer. Do you cut `count` down by how far the cursor has come?"
    );
    require!(
        bytes.is_empty() || bytes.as_ptr() == first,
        "`read` should return a slice of the buffer itself, from where the cursor was. Do you \
         take the slice before you move the cursor?"
    );
    require_eq!(
        bytes,
        expected,
        "The buffer does not hold the bytes that it was given. Does `new` store its argument, and \
         does nothing write to it?"
    );
    require_cursor(
        &reader,
        position + expected.len(),
        "After `read`, the cursor should be just past the bytes that were returned. Does `read` \
         store the new cursor, moved by the length of the slice and not by `count`?",
    );
}
