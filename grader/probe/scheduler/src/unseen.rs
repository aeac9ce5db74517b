//! A store that other threads do not see yet.
//!
//! A processor may let a thread's loads overtake its earlier store. So where two
//! threads each store a flag and then load the other's, both can miss, unless all
//! four steps are `SeqCst` or each thread has a `SeqCst` fence in between.
//!
//! A store is kept from view only while its thread is held up, having done nothing
//! but load since. Then nothing can have published it, in Rust's memory model.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};

use crate::run::{CLOCK, FILES, NOWHERE, Op, Step, ThreadId};

/// How far past a store its thread's loads are followed.
const MOST_LOADS: usize = 64;

static MAY_MISS: OnceLock<fn() -> bool> = OnceLock::new();

/// Lets stores stay unseen, for the loads of which `may_miss` says so. It is called on the
/// loading thread. A library may know its processor better than the language does, and crash
/// if a load of its own misses a store.
pub fn hold_stores_back(may_miss: fn() -> bool) {
    MAY_MISS.get_or_init(|| may_miss);
}

pub(crate) fn this_load_may_miss() -> bool {
    MAY_MISS.get().is_some_and(|may_miss| may_miss())
}

pub(crate) struct Unseen {
    pub thread: ThreadId,
    pub address: usize,
    old_value: u64,
    /// Its own thread has done its half: the store is `SeqCst`, or a fence follows it.
    is_ordered: bool,
}

/// What a step of another thread makes of an unseen store.
#[derive(PartialEq)]
pub(crate) enum Meeting {
    Unrelated,
    /// It loads this, the value from before.
    Misses(u64),
    Reveals,
}

impl Unseen {
    /// Nothing, unless `steps` are a store and then only loads and fences of its thread.
    pub fn new(steps: &[Step]) -> Option<Self> {
        let (store, loads) = steps.split_first()?;
        let is_store = matches!(store.op, Op::Store | Op::Update | Op::Count);
        let is_full_fence = |step: &Step| step.op == Op::Fence && step.ordering == SeqCst;
        let only_loads = loads_after(store, loads).len() == loads.len();
        (is_store && only_loads && ![NOWHERE, CLOCK, FILES].contains(&store.address)).then(|| {
            Self {
                thread: store.thread,
                address: store.address,
                old_value: store.found,
                is_ordered: store.ordering == SeqCst || loads.iter().any(is_full_fence),
            }
        })
    }

    pub fn meet(&self, op: Op, address: usize, ordering: Ordering) -> Meeting {
        let is_here = address == self.address;
        let is_ordered = ordering == SeqCst && (is_here || op == Op::Fence);
        if (is_here && op.writes()) || (self.is_ordered && is_ordered) {
            Meeting::Reveals
        } else if is_here {
            Meeting::Misses(self.old_value)
        } else {
            Meeting::Unrelated
        }
    }
}

/// If the first of `steps` is a store that is one half of the pattern, the number
/// of loads and fences after it that it can stay unseen for.
pub(crate) fn overtaken_by(steps: &[Step]) -> Option<usize> {
    let (store, rest) = MAY_MISS.get().and(steps.split_first())?;
    let loads = loads_after(store, rest);
    let is_elsewhere = |load: &&Step| load.address != store.address && load.address > FILES;
    let looks = || loads.iter().filter(|step| step.op == Op::Load).filter(is_elsewhere);
    let was_loaded = |address| looks().any(|load| load.address == address);
    looks().next()?;
    let unseen = Unseen::new(&steps[..=loads.len()])?;

    let mut missed_threads = Vec::new();
    for step in rest.iter().filter(|step| step.thread != store.thread) {
        match unseen.meet(step.op, step.address, step.ordering) {
            Meeting::Reveals => return None,
            Meeting::Misses(_) if missed_threads.contains(&step.thread) => {
                return Some(loads.len());
            }
            _ if step.op.writes() && was_loaded(step.address) => missed_threads.push(step.thread),
            _ => {}
        }
    }
    None
}

/// The clone of an `Arc` may come among them. That publishes nothing, unless after a fence.
fn loads_after<'a>(store: &Step, rest: &'a [Step]) -> &'a [Step] {
    let mut is_fenced = false;
    let is_load = |step: &&Step| {
        is_fenced |= step.op == Op::Fence;
        let is_a_clone = (step.op, step.ordering) == (Op::Count, Relaxed)
            && step.address != store.address
            && !is_fenced;
        step.thread == store.thread && (!step.op.writes() || is_a_clone)
    };
    &rest[..rest.iter().take(MOST_LOADS).take_while(is_load).count()]
}
