//! Where compiled code calls in. In a thread that is not scheduled, each hook does
//! just what it stands in for.

pub mod atomics;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) mod cores;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod system;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use system::use_the_large_signal_stack;
