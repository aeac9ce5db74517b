//! Pushes and looks for work under one lock, so that neither can miss the other.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::{ptr, thread};

use crossbeam_deque::Injector;

/// A run queue. Any thread may use either end.
pub trait Queue: Send + Sync {
    /// Adds a task at the back.
    fn push(&self, task: Arc<Task>);
    /// Takes the task at the front.
    fn pop(&self) -> Option<Arc<Task>>;
}

impl Queue for Injector<Arc<Task>> {
    fn push(&self, task: Arc<Task>) {
        Injector::push(self, task);
    }

    fn pop(&self) -> Option<Arc<Task>> {
        // `Retry` means that another thread got in the way, not that it is empty.
        std::iter::repeat_with(|| self.steal()).find(|steal| !steal.is_retry())?.success()
    }
}

/// Worker threads that run tasks. Dropping the pool shuts it down.
pub struct Pool {
    inner: Arc<Inner>,
    threads: Vec<thread::JoinHandle<()>>,
}

impl Pool {
    /// Starts `workers` threads.
    pub fn new(workers: usize) -> Self {
        let queue = || Box::new(Injector::new()) as Box<dyn Queue>;
        Self::with_queues(queue(), (0..workers).map(|_| queue()).collect())
    }

    /// Starts one thread for each of the `local` queues.
    pub fn with_queues(shared: Box<dyn Queue>, local: Vec<Box<dyn Queue>>) -> Self {
        let inner =
            Arc::new(Inner { shared, local, stopped: Mutex::new(false), work: Condvar::new() });
        let threads = (0..inner.local.len())
            .map(|index| {
                let inner = Arc::clone(&inner);
                thread::spawn(move || inner.work(index))
            })
            .collect();
        Self { inner, threads }
    }

    /// A handle to spawn tasks with.
    pub fn spawner(&self) -> Spawner {
        Spawner { inner: Arc::clone(&self.inner) }
    }

    /// Lets the polls in progress end, stops the workers, and drops the queued tasks.
    pub fn shutdown(self) {
        drop(self);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        *self.inner.stopped.lock().unwrap() = true;
        self.inner.work.notify_all();
        for thread in self.threads.drain(..) {
            thread.join().unwrap();
        }
        while let Some(task) = self.inner.find(0, true) {
            task.finish();
        }
    }
}

/// Spawns tasks on a [`Pool`], from any thread.
#[derive(Clone)]
pub struct Spawner {
    inner: Arc<Inner>,
}

impl Spawner {
    /// Has the pool run `future`. After shutdown, drops it.
    pub fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) {
        self.inner.push(Arc::new(Task {
            future: Mutex::new(Some(Box::pin(future))),
            state: Mutex::new(State::Queued),
            inner: Arc::clone(&self.inner),
        }));
    }
}

/// A spawned future, and what its waker needs to queue it.
pub struct Task {
    future: Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>,
    state: Mutex<State>,
    inner: Arc<Inner>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    Queued,
    Running,
    Woken,
    Done,
}

struct Inner {
    shared: Box<dyn Queue>,
    local: Vec<Box<dyn Queue>>,
    stopped: Mutex<bool>,
    work: Condvar,
}

thread_local! {
    static WORKER: Cell<(*const Inner, usize)> = const { Cell::new((ptr::null(), 0)) };
}

impl Inner {
    fn push(&self, task: Arc<Task>) {
        let stopped = self.stopped.lock().unwrap();
        if *stopped {
            drop(stopped);
            return task.finish();
        }
        let (pool, index) = WORKER.get();
        if ptr::eq(pool, self) {
            self.local[index].push(task);
        } else {
            self.shared.push(task);
        }
        self.work.notify_one();
    }

    fn find(&self, index: usize, shared_first: bool) -> Option<Arc<Task>> {
        if shared_first && let Some(task) = self.shared.pop() {
            return Some(task);
        }
        self.local[index]
            .pop()
            .or_else(|| self.shared.pop())
            .or_else(|| self.local.iter().find_map(|queue| queue.pop()))
    }

    fn work(&self, index: usize) {
        WORKER.set((self, index));
        for turn in 0_u64.. {
            let mut stopped = self.stopped.lock().unwrap();
            let task = loop {
                if *stopped {
                    return;
                }
                if let Some(task) = self.find(index, turn % 31 == 0) {
                    break task;
                }
                stopped = self.work.wait(stopped).unwrap();
            };
            drop(stopped);
            task.run();
        }
    }
}

impl Task {
    fn run(self: Arc<Self>) {
        *self.state.lock().unwrap() = State::Running;
        let waker = Waker::from(Arc::clone(&self));
        let mut future = self.future.lock().unwrap();
        let polled = catch_unwind(AssertUnwindSafe(|| {
            future.as_mut().unwrap().as_mut().poll(&mut Context::from_waker(&waker))
        }));
        drop(future);
        if !matches!(polled, Ok(Poll::Pending)) {
            return self.finish();
        }
        let mut state = self.state.lock().unwrap();
        if *state == State::Woken {
            *state = State::Queued;
            drop(state);
            self.inner.push(Arc::clone(&self));
        } else {
            *state = State::Idle;
        }
    }

    fn finish(&self) {
        *self.state.lock().unwrap() = State::Done;
        let future = self.future.lock().unwrap().take();
        drop(future);
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        let mut state = self.state.lock().unwrap();
        match *state {
            State::Idle => {
                *state = State::Queued;
                drop(state);
                self.inner.push(Arc::clone(&self));
            }
            State::Running => *state = State::Woken,
            _ => {}
        }
    }
}
