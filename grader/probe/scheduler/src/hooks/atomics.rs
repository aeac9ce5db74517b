//! Atomic operations. LLVM's `tsan` pass turns each into a call of a function with a
//! fixed name, which [`define_atomic_hooks!`](crate::define_atomic_hooks) provides.

use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

pub use crate::run::Op;
use crate::turn::is_scheduled;
use crate::{IS_HOOKED, calls, tally};

/// Defines the functions that the pass calls. Use it in the one crate whose own
/// atomics the pass leaves alone, or they would call themselves.
///
/// Each really does its operation as `SeqCst`, which every weaker ordering allows.
#[macro_export]
macro_rules! define_atomic_hooks {
    () => {
        $crate::define_atomic_hooks!(8, u8, AtomicU8);
        $crate::define_atomic_hooks!(16, u16, AtomicU16);
        $crate::define_atomic_hooks!(32, u32, AtomicU32);
        $crate::define_atomic_hooks!(64, u64, AtomicU64);

        #[unsafe(no_mangle)]
        extern "C" fn __tsan_atomic_thread_fence(order: u32) {
            $crate::hooks::atomics::update(0, order, || {
                ::std::sync::atomic::fence(::std::sync::atomic::Ordering::SeqCst);
                ($crate::hooks::atomics::Op::Fence, 0)
            });
        }

        // The call is itself all that a compiler fence asks for.
        #[unsafe(no_mangle)]
        extern "C" fn __tsan_atomic_signal_fence(_order: u32) {}
    };
    ($bits:literal, $int:ty, $atomic:ident) => {
        const _: () = {
            use ::std::sync::atomic::Ordering::SeqCst;
            use ::std::sync::atomic::$atomic as Atomic;
            use $crate::hooks::atomics::{Op, load, update};

            #[unsafe(export_name = concat!("__tsan_atomic", $bits, "_load"))]
            unsafe extern "C" fn on_load(at: *const Atomic, order: u32) -> $int {
                // SAFETY: the compiled code was about to use this very atomic.
                load(at.addr(), order, || unsafe { &*at }.load(SeqCst).into()) as $int
            }

            #[unsafe(export_name = concat!("__tsan_atomic", $bits, "_compare_exchange_val"))]
            unsafe extern "C" fn on_compare_exchange(
                at: *const Atomic,
                expected: $int,
                new: $int,
                order: u32,
                _order_on_failure: u32,
            ) -> $int {
                // SAFETY: as above.
                let exchange = || unsafe { &*at }.compare_exchange(expected, new, SeqCst, SeqCst);
                let found = update(at.addr(), order, || match exchange() {
                    Ok(found) => (Op::Update, found.into()),
                    Err(found) => (Op::Load, found.into()),
                });
                if $bits == 32 && expected == 0 {
                    $crate::locks::tried(at.addr(), found == 0);
                }
                found as $int
            }

            $crate::define_atomic_hooks! {
                $bits, $int, "store" Store swap, "exchange" Update swap,
                "fetch_add" Count fetch_add, "fetch_sub" Count fetch_sub,
                "fetch_and" Update fetch_and, "fetch_nand" Update fetch_nand,
                "fetch_or" Update fetch_or, "fetch_xor" Update fetch_xor
            }
        };
    };
    ($bits:literal, $int:ty, $($name:literal $op:ident $method:ident),+) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("__tsan_atomic", $bits, "_", $name))]
            unsafe extern "C" fn on_update(at: *const Atomic, value: $int, order: u32) -> $int {
                // SAFETY: as above.
                let perform = || (Op::$op, unsafe { &*at }.$method(value, SeqCst).into());
                if $bits == 32 {
                    $crate::locks::wrote(at.addr());
                }
                update(at.addr(), order, perform) as $int
            }
        };
    )+};
}

#[inline]
pub fn load(address: usize, order: u32, mut perform: impl FnMut() -> u64) -> u64 {
    if !IS_HOOKED {
        return tally::step(address, || (Op::Load, perform()));
    }
    if is_scheduled() { calls::load(address, ordering(order), &mut perform) } else { perform() }
}

#[inline]
pub fn update(address: usize, order: u32, mut perform: impl FnMut() -> (Op, u64)) -> u64 {
    if !IS_HOOKED {
        return tally::step(address, perform);
    }
    if is_scheduled() { calls::step(address, ordering(order), &mut perform) } else { perform().1 }
}

/// The pass numbers orderings as C does.
fn ordering(order: u32) -> Ordering {
    [Relaxed, Acquire, Acquire, Release, AcqRel, SeqCst][order as usize]
}
