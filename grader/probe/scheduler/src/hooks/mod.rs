//! Where compiled code calls in. In a thread that is not scheduled, each hook does
//! just what it stands in for.

pub mod atomics;
mod system;

pub use system::use_the_large_signal_stack;
