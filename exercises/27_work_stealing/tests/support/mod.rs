//! A pool on queues that the check can watch.

use std::cell::Cell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use probe::threads::until_asleep;
use probe::{Gate, note, require};
use work_stealing::{Pool, Queue, Spawner, Task};

/// Which queue a task was pushed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Shared,
    Local(usize),
}

thread_local! {
    static PUSHED_TO: Cell<Vec<Place>> = const { Cell::new(Vec::new()) };
}

/// The pushes that this thread makes during `action`.
pub fn pushes(action: impl FnOnce()) -> Vec<Place> {
    PUSHED_TO.take();
    action();
    PUSHED_TO.take()
}

struct Watched {
    place: Place,
    tasks: Mutex<VecDeque<Arc<Task>>>,
    /// Makes the next push take effect only once every worker is asleep.
    slow_push: Arc<AtomicBool>,
}

impl Queue for Watched {
    fn push(&self, task: Arc<Task>) {
        if self.slow_push.swap(false, SeqCst) {
            let _ = until_asleep();
        }
        note(format!("push to {:?}", self.place));
        let mut places = PUSHED_TO.take();
        places.push(self.place);
        PUSHED_TO.set(places);
        self.tasks.lock().unwrap().push_back(task);
    }

    fn pop(&self) -> Option<Arc<Task>> {
        self.tasks.lock().unwrap().pop_front()
    }
}

/// Its workers are asleep, and have shown that a spawn wakes them. A pool that
/// can lose any spawn would otherwise pass or fail each check by luck.
pub fn watched_pool(workers: usize) -> Pool {
    let slow_push = Arc::new(AtomicBool::new(false));
    let queue = |place| {
        Box::new(Watched { place, tasks: Mutex::default(), slow_push: slow_push.clone() })
            as Box<dyn Queue>
    };
    let pool = Pool::with_queues(
        queue(Place::Shared),
        (0..workers).map(Place::Local).map(queue).collect(),
    );
    // A failure must not wait for a shutdown that may never end.
    let pool = ManuallyDrop::new(pool);
    settle();
    slow_push.store(true, SeqCst);
    let ran = spawn_marker(&pool.spawner());
    settle();
    require!(
        ran.is_open(),
        "A task was spawned while the workers slept, and no worker ever polled it. Push \
         first, and then wake a worker."
    );
    ManuallyDrop::into_inner(pool)
}

/// Never shuts `pool` down, so that a fault there costs only the checks on shutdown.
pub fn keep(pool: Pool) -> Spawner {
    Box::leak(Box::new(pool)).spawner()
}

pub fn start(workers: usize) -> Spawner {
    keep(watched_pool(workers))
}

/// Waits until every worker sleeps, or is held in a poll.
#[track_caller]
pub fn settle() {
    require!(
        until_asleep(),
        "A worker keeps running with nothing to do. It must sleep, and poll only \
         tasks that were woken."
    );
}

/// Spawns a task that only opens the gate that this returns.
pub fn spawn_marker(spawner: &Spawner) -> Gate {
    let ran = Gate::new("task ran");
    let opener = ran.clone();
    spawner.spawn(async move { opener.open() });
    ran
}

/// Keeps one worker inside a poll until the returned gate opens. It then does `last`.
pub fn occupy(spawner: &Spawner, last: impl FnOnce() + Send + 'static) -> Gate {
    let (inside, go) = (Gate::new("worker is busy"), Gate::new("go on"));
    let gates = (inside.clone(), go.clone());
    spawner.spawn(async move {
        gates.0.open();
        gates.1.block();
        last();
    });
    inside.block();
    go
}
