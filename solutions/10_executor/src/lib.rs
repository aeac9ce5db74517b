//! An executor with a ready queue.
//!
//! No future is polled or dropped under the queue's lock, because either may
//! spawn or wake, and both of those take it.

use std::collections::{HashMap, VecDeque};
use std::mem;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::task::{Context, Poll, Wake, Waker};

/// Runs many tasks on one thread. Dropping it cancels those that are unfinished.
#[derive(Default)]
pub struct Executor {
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    queued: Condvar,
}

#[derive(Default)]
struct State {
    ready: VecDeque<Arc<Task>>,
    /// By address, which no other task can have while the map keeps this one alive.
    unfinished: HashMap<usize, Arc<Task>>,
    /// The executor has gone, and nothing would ever empty the queue.
    closed: bool,
}

impl Executor {
    /// An executor with no tasks.
    pub fn new() -> Self {
        Self::default()
    }

    /// A handle that adds tasks to this executor.
    pub fn spawner(&self) -> Spawner {
        Spawner { shared: Arc::clone(&self.shared) }
    }

    /// Polls queued tasks until none is queued. It never sleeps.
    pub fn run_until_idle(&mut self) {
        while let Some(task) = self.pop() {
            task.run();
        }
    }

    /// Runs until every task has finished, and sleeps while none is queued.
    pub fn run(&mut self) {
        while self.wait_for_work() {
            self.run_until_idle();
        }
    }

    /// A function of its own, so that the lock is released before the poll.
    fn pop(&self) -> Option<Arc<Task>> {
        self.shared.state.lock().unwrap().ready.pop_front()
    }

    /// Sleeps until a task is queued. Returns `false` if all have finished.
    fn wait_for_work(&self) -> bool {
        let idle = |state: &mut State| state.ready.is_empty() && !state.unfinished.is_empty();
        let state = self.shared.state.lock().unwrap();
        !self.shared.queued.wait_while(state, idle).unwrap().unfinished.is_empty()
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        let closed = State { closed: true, ..State::default() };
        let last = mem::replace(&mut *self.shared.state.lock().unwrap(), closed);
        // A future may hold its own task's waker, so letting go of the task is not enough.
        for task in last.unfinished.values() {
            drop(task.take_future());
        }
    }
}

/// Adds tasks to an [`Executor`], from any thread.
#[derive(Clone)]
pub struct Spawner {
    shared: Arc<Shared>,
}

impl Spawner {
    /// Queues `future` as a new task, without polling it.
    pub fn spawn<F>(&self, future: F) -> JoinHandle<F::Output>
    where
        F: Future + Send + 'static,
        F::Output: Send + 'static,
    {
        let slot = Arc::new(Mutex::new(Slot { output: None, ended: false, waker: None }));
        // Made outside the block, so that it is dropped even if the block is never polled.
        let reporter = Reporter(Arc::clone(&slot));
        self.add(Box::pin(async move { reporter.finish(future.await) }));
        JoinHandle { slot }
    }

    fn add(&self, future: BoxFuture) {
        let task = Arc::new(Task {
            future: Mutex::new(Some(future)),
            scheduled: AtomicBool::new(false),
            shared: Arc::clone(&self.shared),
        });
        let mut state = self.shared.state.lock().unwrap();
        if !state.closed {
            state.unfinished.insert(task.address(), Arc::clone(&task));
        }
        drop(state);
        // If the executor has gone, this queues nothing, and the task is dropped.
        task.wake();
    }
}

type BoxFuture = Pin<Box<dyn Future<Output = ()> + Send>>;

/// A spawned future, which is also its own waker.
struct Task {
    /// Empty during a poll, and once the task has ended.
    future: Mutex<Option<BoxFuture>>,
    /// Whether the task is in the queue.
    scheduled: AtomicBool,
    shared: Arc<Shared>,
}

impl Task {
    fn run(self: Arc<Self>) {
        // Wakers outlive their tasks, so a finished one may still be queued.
        let Some(mut future) = self.take_future() else { return };
        // Before the poll, so that a wake during it queues the task again. A swap
        // also lets the poll see what came before each wake that was merged.
        self.scheduled.swap(false, Ordering::AcqRel);
        let waker = Waker::from(Arc::clone(&self));
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Pending => *self.future.lock().unwrap() = Some(future),
            Poll::Ready(()) => {
                self.shared.state.lock().unwrap().unfinished.remove(&self.address());
            }
        }
    }

    fn take_future(&self) -> Option<BoxFuture> {
        self.future.lock().unwrap().take()
    }

    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        if self.scheduled.swap(true, Ordering::AcqRel) {
            return;
        }
        let mut state = self.shared.state.lock().unwrap();
        if !state.closed {
            state.ready.push_back(Arc::clone(&self));
            self.shared.queued.notify_one();
        }
    }
}

/// The executor was dropped before the task had finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

/// A future of a task's output. Dropping it lets the task run on.
pub struct JoinHandle<T> {
    slot: Arc<Mutex<Slot<T>>>,
}

/// The oneshot channel from a task to its handle.
struct Slot<T> {
    output: Option<T>,
    ended: bool,
    waker: Option<Waker>,
}

impl<T> Future for JoinHandle<T> {
    type Output = Result<T, Cancelled>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let mut slot = self.slot.lock().unwrap();
        if slot.ended {
            return Poll::Ready(slot.output.take().ok_or(Cancelled));
        }
        let previous = slot.waker.replace(context.waker().clone());
        // Dropping a waker may free a task, and that task may own the `Reporter`.
        drop(slot);
        drop(previous);
        Poll::Pending
    }
}

/// Tells the handle that the task has ended, with or without an output.
struct Reporter<T>(Arc<Mutex<Slot<T>>>);

impl<T> Reporter<T> {
    fn finish(self, output: T) {
        self.0.lock().unwrap().output = Some(output);
    }
}

impl<T> Drop for Reporter<T> {
    fn drop(&mut self) {
        let mut slot = self.0.lock().unwrap();
        slot.ended = true;
        let joiner = slot.waker.take();
        drop(slot);
        if let Some(joiner) = joiner {
            joiner.wake();
        }
    }
}
