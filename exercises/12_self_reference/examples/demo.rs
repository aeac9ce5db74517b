//! Moves a `Loose` and a pinned `Reader`, and prints their addresses.
//!
//! Try to move the reader itself, with `let unboxed = *moved;`.

use self_reference::{Loose, Reader};

fn main() {
    let mut loose = Loose::new(*b"wakelab!");
    loose.start();
    show("Loose, started", loose.buffer(), loose.cursor());
    let moved = Box::new(loose);
    show("Loose, moved", moved.buffer(), moved.cursor());

    let reader = Reader::boxed(*b"wakelab!");
    show("Reader, started", reader.buffer(), reader.cursor());
    let mut moved = reader;
    show("its box, moved", moved.buffer(), moved.cursor());
    for _ in 0..3 {
        println!("read(5) gives {:?}", String::from_utf8_lossy(moved.as_mut().read(5)));
    }
}

fn show(label: &str, buffer: &[u8], cursor: *const u8) {
    let verdict = if buffer.as_ptr() == cursor { "together" } else { "APART" };
    println!("{label:<16} buffer at {:p}, cursor at {cursor:p}: {verdict}", buffer.as_ptr());
}
