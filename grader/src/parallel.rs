//! Running blocking jobs side by side, and calling them off.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};
use std::{panic, thread};

use crate::error::{Error, Result};

/// Maps `items` on up to `threads` threads, in order. After an error, no new
/// job starts.
pub fn map<T: Sync, U: Send>(
    items: &[T],
    threads: usize,
    job: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            let result = job(item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            done.push((index, result));
        }
    };
    let mut done = thread::scope(|scope| {
        // Where the system has too few threads to give, the work just takes longer.
        let start = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads.min(items.len())).map_while(start).collect();
        let mut done = work();
        others.into_iter().for_each(|other| done.extend(finish(other)));
        done
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Runs two jobs at once, or in turn if no thread is to be had.
pub fn join<A, B: Send>(
    a: impl FnOnce() -> Result<A>,
    b: impl Fn() -> Result<B> + Sync,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let beside = thread::Builder::new().spawn_scoped(scope, &b);
        Ok((a()?, beside.map_or_else(|_| b(), finish)?))
    })
}

fn finish<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Lets only so many jobs run at once.
pub struct Permits {
    queue: Mutex<Queue>,
    changed: Condvar,
}

struct Queue {
    free: usize,
    /// The places of those who wait.
    waiting: Vec<usize>,
}

impl Permits {
    pub fn new(free: usize) -> Self {
        Self { queue: Mutex::new(Queue { free, waiting: Vec::new() }), changed: Condvar::new() }
    }

    /// Waits until a permit is free.
    pub fn take(&self) -> Permit<'_> {
        self.take_in_order(0)
    }

    /// Waits until a permit is free, and nobody with a lower `place` is waiting for it.
    pub fn take_in_order(&self, place: usize) -> Permit<'_> {
        let mut queue = self.queue.lock().unwrap();
        queue.waiting.push(place);
        let must_wait = |queue: &mut Queue| {
            queue.waiting.iter().filter(|&&other| other < place).count() >= queue.free
        };
        let mut queue = self.changed.wait_while(queue, must_wait).unwrap();
        let own = queue.waiting.iter().position(|&other| other == place);
        queue.waiting.swap_remove(own.expect("it was pushed above"));
        queue.free -= 1;
        Permit(self)
    }
}

#[must_use = "dropping a permit gives it back"]
pub struct Permit<'a>(&'a Permits);

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.queue.lock().unwrap().free += 1;
        self.0.changed.notify_all();
    }
}

/// A request to stop, which running jobs look at every few milliseconds.
#[derive(Clone, Default)]
pub struct Cancel {
    requested: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Cancel {
    /// The same request, which also comes by itself once `time` has passed.
    pub fn or_after(self, time: Option<Duration>) -> Self {
        Self { deadline: time.and_then(|time| Instant::now().checked_add(time)), ..self }
    }

    /// Makes the request come with `signal`, before any other code can see its effects.
    pub fn on_signal(&self, signal: i32) -> Result<()> {
        signal_hook::flag::register(signal, Arc::clone(&self.requested))?;
        Ok(())
    }

    pub fn request(&self) {
        self.requested.store(true, Ordering::Relaxed);
    }

    pub fn withdraw(&self) {
        self.requested.store(false, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<()> {
        if self.requested.load(Ordering::Relaxed) {
            Err(Error::Interrupted)
        } else if self.deadline.is_some_and(|deadline| deadline < Instant::now()) {
            Err(Error::PastDeadline)
        } else {
            Ok(())
        }
    }
}
