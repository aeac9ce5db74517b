//! Runs real threads one at a time, and chooses where each is held up.
//!
//! The grader compiles all code so that every atomic operation calls one of the
//! `hooks`, and so does every wait, thread and clock of the C library. Each such call
//! is a *step*. Between steps safe Rust shares nothing, so the order of the steps
//! decides everything. Any order tried here is one that a real machine could take.
//!
//! | module | job |
//! |---|---|
//! | `scene` | what the kit asks for |
//! | `hooks`, `calls` | what the compiled code does, and what that means here |
//! | `turn` | passing the turn from one thread to the next |
//! | `world` | who is next, and the clock |
//! | `run` | the plan of one run, and its record |
//! | `openings` | where in a run a pause could matter |
//! | `search` | from the runs so far, the plans still worth trying |
//! | `unseen` | a store that other threads do not see yet |
//! | `replay` | where in the source the steps of a run are taken |
//! | `tally` | where there is no scheduling, the count of steps and a pause at one |
//! | `locks` | which locks a thread holds, scheduled or not |
//!
//! This is a crate of its own so that it can be optimised, where the kit is not.

#![deny(unsafe_code, missing_docs)]
#![cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(dead_code))]

mod calls;
#[allow(unsafe_code)]
#[doc(hidden)]
pub mod hooks;
#[doc(hidden)]
pub mod locks;
mod openings;
mod replay;
mod run;
mod scene;
mod search;
pub mod tally;
mod turn;
mod unseen;
mod world;

pub use locks::has_met_its_own_lock;
pub use replay::{Deed, Sight};
pub use run::{Halt, Op, Plan, Run};
pub use scene::{
    abandon, calmly, cue_next_thread, direct, end_the_scene, fix_the_lots, has_slept, touch,
    until_asleep, until_idle, wait_for_cue,
};
pub use search::Search;
pub use turn::{Absence, absence, aloud, is_scheduled, quietly, unscheduled};
pub use unseen::hold_stores_back;
pub use world::Party;

/// Whether this build has all the hooks, without which nothing can be scheduled.
pub const IS_HOOKED: bool = cfg!(wakelab_hooks);
