//! The kit that checks are written with.
//!
//! A check forces an order of events and names what went wrong. It sets no
//! timeout of its own: it waits for as long as it takes, and whoever runs it
//! notices when it is stuck and reports the text given to [`if_stuck`].
//!
//! ```
//! use probe::{Gate, Task, require};
//!
//! let gate = Gate::new("gate");
//! let mut task = Task::new("waiter", gate.wait());
//! require!(task.poll().is_pending(), "It did not wait for the gate.");
//! gate.open();
//! require!(task.was_woken(), "The gate opened, and nothing woke the task.");
//! ```
//!
//! | to | use |
//! |---|---|
//! | declare a check, and fail it | [`check`], [`require!`], [`require_eq!`], [`fail!`], [`if_stuck`] |
//! | poll the answer's future by hand | [`Task`], [`CountingWaker`] |
//! | hand the answer a future to poll | [`spy`], [`Gate`], [`yield_times`], [`anchored`] |
//! | try every order in which threads can meet | [`race`] |
//! | wake an executor at awkward moments | [`wakes`] |
//! | see what happened | [`DropCounter`], [`Log`], [`note`] |
//! | order and count real threads | [`threads`] |
//! | compare with a model | [`model`] |
//! | see how an answer's cost grows | [`cost`] |
//! | use real sockets | [`net`] |

#![deny(unsafe_code, missing_docs)]

mod anchor;
pub mod cost;
mod failure;
mod forced;
mod frames;
mod gate;
mod link;
mod look;
pub mod model;
pub mod net;
mod os;
#[path = "../../src/protocol.rs"]
#[allow(dead_code, reason = "the grader uses the other half")]
mod protocol;
pub mod race;
mod record;
mod serve;
mod session;
mod settle;
mod spy;
mod stand;
mod task;
pub mod threads;
mod timekeeper;
mod trace;
mod waker;
pub mod wakes;

pub use anchor::{Anchor, Anchored, anchored};
pub use gate::{Gate, GateWait, yield_times};
pub use probe_macros::check;
pub use record::{DropCounter, DropToken, Log};
pub use serve::message_of;
pub use session::if_stuck;
pub use spy::{Spied, Spy, spy, traced};
pub use task::{Task, block_on};
pub use trace::{acting_as, note};
pub use waker::CountingWaker;

// For the macros, for the `main` that the grader writes, and for the kit's other crates.
#[doc(hidden)]
pub use {
    failure::{Failure, require_equal},
    probe_macros::once_input_ends,
    serve::serve,
    session::{give_up, run_check, run_demo},
};

// For the part of the kit that follows tokio's tasks.
#[doc(hidden)]
pub use {
    spy::as_the_check,
    trace::{Followed, act_as, is_detailed, note_cause},
};

// For the library that the grader links the dependencies into.
#[doc(hidden)]
pub use probe_scheduler::define_atomic_hooks;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks even a poisoned mutex: answers panic, and the kit must still report.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
