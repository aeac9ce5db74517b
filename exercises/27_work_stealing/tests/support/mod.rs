//! A pool on queues that the check can watch.

use std::cell::Cell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex};

use probe::threads::until_asleep;
use probe::{Gate, if_stuck, note, require};
use work_stealing::{Pool, Queue, Spawner, Task};

pub const LEFT_WAITING: &str = "A task waits in a queue while a worker sleeps. Can a notification come too early, between \
     the worker's last look and its wait? With a `Condvar`, the pusher must take the lock too. \
     Does every push notify, and only after the task is in its queue? Does a worker make itself \
     known as a sleeper, and then look at every queue?";
pub const SHUTDOWN_HANGS: &str = "Shutdown hangs. Is every worker woken? Can one miss the order between its look at the flag \
     and its sleep? Is a future dropped under a lock?";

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
}

impl Queue for Watched {
    fn push(&self, task: Arc<Task>) {
        note(match self.place {
            Place::Shared => "push to the shared queue".to_owned(),
            Place::Local(worker) => format!("push to the queue of worker {worker}"),
        });
        let mut places = PUSHED_TO.take();
        places.push(self.place);
        PUSHED_TO.set(places);
        self.tasks.lock().unwrap().push_back(task);
    }

    fn pop(&self) -> Option<Arc<Task>> {
        self.tasks.lock().unwrap().pop_front()
    }
}

/// Returns once its workers are asleep.
pub fn watched_pool(workers: usize) -> Pool {
    let queue = |place| Box::new(Watched { place, tasks: Mutex::default() }) as Box<dyn Queue>;
    note(format!("start a pool of size {workers}"));
    let pool = Pool::with_queues(
        queue(Place::Shared),
        (0..workers).map(Place::Local).map(queue).collect(),
    );
    // A failure must not wait for a shutdown that may never end.
    let pool = ManuallyDrop::new(pool);
    settle();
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
        "A worker keeps running with nothing to do. Does it sleep when it finds no task? Is a \
         task queued again only if it was woken?"
    );
}

/// The workers have settled, so `gate` must be open. Waiting for it before failing lets the
/// report show where they stand, since one may be deadlocked and not asleep.
#[track_caller]
pub fn require_open(gate: &Gate, diagnosis: &'static str) {
    let was_open = gate.is_open();
    if_stuck(diagnosis);
    gate.block();
    require!(was_open, diagnosis);
}

/// Spawns a task that only opens the gate that this returns.
pub fn spawn_marker(spawner: &Spawner) -> Gate {
    let ran = Gate::new("the gate that says the new task ran");
    let opener = ran.clone();
    note("spawn a short task");
    spawner.spawn(async move { opener.open() });
    ran
}

/// Keeps one worker inside a poll until the returned gate opens. It then does `last`.
pub fn occupy(spawner: &Spawner, last: impl FnOnce() + Send + 'static) -> Gate {
    let (inside, go) = (
        Gate::new("the gate that says a worker is in a long poll"),
        Gate::new("the way for the long poll to end"),
    );
    let gates = (inside.clone(), go.clone());
    note("spawn a task that keeps its worker in a long poll");
    spawner.spawn(async move {
        gates.0.open();
        gates.1.block();
        last();
    });
    inside.block();
    go
}
