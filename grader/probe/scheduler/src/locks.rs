//! Which of `std`'s locks a thread holds, so that one taken twice can be named.
//!
//! Such a lock is a 32-bit word. It is taken by exchanging 0 for something else, and
//! any later write by the same thread gives it back.

use std::cell::Cell;

/// A thread that holds more than this forgets the earliest.
const MOST_HELD: usize = 4;

thread_local! {
    static HELD: Cell<[usize; MOST_HELD]> = const { Cell::new([0; MOST_HELD]) };
    static HAS_MET_ITS_OWN: Cell<bool> = const { Cell::new(false) };
}

/// Whether the last lock that this thread tried for is one that it holds.
pub fn has_met_its_own_lock() -> bool {
    HAS_MET_ITS_OWN.get()
}

#[inline]
pub fn tried(word: usize, is_taken: bool) {
    let mut held = HELD.get();
    HAS_MET_ITS_OWN.set(!is_taken && held.contains(&word));
    if is_taken {
        held.copy_within(..MOST_HELD - 1, 1);
        held[0] = word;
        HELD.set(held);
    }
}

#[inline]
pub fn wrote(word: usize) {
    let mut held = HELD.get();
    if let Some(index) = held.iter().position(|&known| known == word) {
        held.copy_within(index + 1.., index);
        held[MOST_HELD - 1] = 0;
        HELD.set(held);
    }
}
