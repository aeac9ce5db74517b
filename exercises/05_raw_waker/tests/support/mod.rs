//! A target whose references can be counted, and miscounted, in safety.

use std::mem::ManuallyDrop;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::task::Waker;

use probe::{DropCounter, DropToken, note, require};
use raw_waker::{Notify, waker};

/// More than any check could release by mistake.
const SPARES: usize = 32;

pub struct Target {
    this: Weak<Target>,
    notified: AtomicUsize,
    count_in_notify: AtomicUsize,
    panics: AtomicBool,
    _token: DropToken,
}

impl Notify for Target {
    fn notify(&self) {
        note("`notify` is called");
        self.notified.fetch_add(1, SeqCst);
        self.count_in_notify.store(self.this.strong_count(), SeqCst);
        if self.panics.load(SeqCst) {
            note("`notify` panics");
            resume_unwind(Box::new("a faulty target"));
        }
    }
}

/// Holds spare references, so that releasing too many frees nothing. If a check
/// fails they are leaked, because the count can no longer be trusted.
pub struct Watched {
    spares: ManuallyDrop<Vec<Arc<Target>>>,
    pub drops: DropCounter,
}

pub fn watched() -> Watched {
    let drops = DropCounter::new();
    let target = Arc::new_cyclic(|this| Target {
        this: this.clone(),
        notified: AtomicUsize::new(0),
        count_in_notify: AtomicUsize::new(0),
        panics: AtomicBool::new(false),
        _token: drops.token(),
    });
    Watched { spares: ManuallyDrop::new(vec![target; SPARES]), drops }
}

impl Watched {
    pub fn target(&self) -> &Arc<Target> {
        &self.spares[0]
    }

    /// The first waker, once it is known to be safe to use.
    #[track_caller]
    pub fn waker(&self) -> Waker {
        note("call `waker`");
        let waker: ManuallyDrop<Waker> = ManuallyDrop::new(waker(Arc::clone(self.target())));
        require!(
            waker.data() == Arc::as_ptr(self.target()).cast(),
            "The waker's data pointer is not the target's. Use the pointer that `Arc::into_raw` \
             gives, with no box, wrapper or `Waker::from`."
        );
        self.require_references(
            1,
            "The new waker owns no reference. Does `waker` let its `Arc` drop? Use \
             `Arc::into_raw`.",
            "`waker` leaked a reference. The one that it was given is all that the waker needs.",
        );
        ManuallyDrop::into_inner(waker)
    }

    #[track_caller]
    pub fn require_references(&self, wakers: usize, too_few: &'static str, too_many: &'static str) {
        let held = self.references();
        note(format!("live wakers: {wakers}, references: {held}"));
        let diagnosis = if held < wakers as isize { too_few } else { too_many };
        require!(held == wakers as isize, diagnosis, "wakers: {wakers}, references: {held}");
    }

    /// How many references there are beside the spares.
    pub fn references(&self) -> isize {
        Arc::strong_count(self.target()) as isize - SPARES as isize
    }

    pub fn panic_in_notify(&self) {
        self.target().panics.store(true, SeqCst);
    }

    pub fn notified(&self) -> usize {
        self.target().notified.load(SeqCst)
    }

    /// Whether more than the spares were alive during the latest `notify`.
    pub fn was_held_in_notify(&self) -> bool {
        self.target().count_in_notify.load(SeqCst) > SPARES
    }

    /// Releases the spares. It leaks them if the answer has used some up.
    pub fn finish(self) {
        if Arc::strong_count(self.target()) >= SPARES {
            drop(ManuallyDrop::into_inner(self.spares));
        }
    }
}
