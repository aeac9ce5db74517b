//! What the visible and hidden checks share.

use std::thread;

use probe::{Gate, if_stuck, note, require};
use probe_tokio::require_sleeps_until;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Jobs and work are boxed, so that rayon's generic code is compiled once.
pub type Job = Box<dyn FnOnce() -> u32 + Send>;
pub type Work = Box<dyn Fn(u32) -> u32 + Send + Sync>;

/// A pool, and a gate that opens if a panic reaches rayon. The threads are there
/// however few cores the machine has.
pub fn pool(threads: usize) -> (ThreadPool, Gate) {
    let escaped = Gate::new("the gate that says a panic reached rayon");
    let handler = escaped.clone();
    let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "pool".into());
    (builder.panic_handler(move |_| handler.open()).build().expect("threads can start"), escaped)
}

pub fn map_blocking(pool: &ThreadPool, items: &[u32], work: Work) -> Vec<u32> {
    note(format!("call `map_blocking` on {items:?}"));
    cpu_bound::map_blocking(pool, items, move |&item| work(item))
}

pub fn require_on_the_pool() {
    let is_on_the_pool = thread::current().name() == Some("pool");
    note(if is_on_the_pool { "the work runs on the pool" } else { "the work runs elsewhere" });
    require!(
        is_on_the_pool,
        "The work did not run on the pool that was passed in. Is it called inside the closure \
         that you give to that pool? `rayon::spawn` and parallel iterators use that pool only \
         when they are called from one of its own threads."
    );
}

/// Awaits `future`, whose work is held at `gate` until the runtime has had some turns.
pub async fn require_a_free_runtime<T>(gate: &Gate, future: impl Future<Output = T>) -> T {
    if_stuck(
        "A poll did not return while the work was held up, so the runtime's thread stands \
         waiting. Hand over the whole job with `spawn`, and await its result through an async \
         channel.",
    );
    require_sleeps_until(gate, future).await
}

/// Waits until a pool of one thread has worked off its queue.
pub fn drain(pool: &ThreadPool) {
    // `install` would do, but is far more code to compile.
    let reached = Gate::new("the gate that says the pool is idle");
    let last = reached.clone();
    pool.spawn(move || last.open());
    reached.block();
}
