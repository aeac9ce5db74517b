//@ guard
//@ diagnosis: A session that nobody runs does nothing, so the compiler should say so.
//@ diagnosis: Keep the return type of `join`.
#![deny(unused_must_use)]

use tokio::sync::mpsc::channel;

pub fn forgetful(room: chat_room::Room) {
    room.join("ann", channel(1).1, channel(1).0); //~ unused_must_use
}

fn main() {}

#[cfg(feature = "reference")]
extern crate chat_room_solution as chat_room;
