//! A fair async semaphore.

use std::collections::BTreeMap;
use std::mem;
use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

/// Lets a fixed number of holders in at once, first come, first served.
pub struct Semaphore {
    state: Mutex<State>,
}

struct State {
    /// Above zero only while the queue is empty, so nobody can jump it.
    free: usize,
    /// Waiters by ticket. One whose ticket has been taken out owns a permit.
    queue: BTreeMap<u64, Waker>,
    next_ticket: u64,
}

impl Semaphore {
    /// A semaphore with `permits` free permits.
    pub fn new(permits: usize) -> Self {
        Self { state: Mutex::new(State { free: permits, queue: BTreeMap::new(), next_ticket: 0 }) }
    }

    /// Waits for a permit. The first poll takes a place in the queue.
    pub fn acquire(&self) -> Acquire<'_> {
        Acquire { semaphore: self, ticket: None }
    }

    /// Takes a permit, if one is free and no waiter needs it.
    pub fn try_acquire(&self) -> Option<Permit<'_>> {
        let mut state = self.state.lock().unwrap();
        state.free = state.free.checked_sub(1)?;
        Some(Permit { semaphore: self })
    }

    /// Runs `job` while holding a permit.
    pub async fn run<F: Future>(&self, job: F) -> F::Output {
        let _permit = self.acquire().await;
        job.await
    }

    /// Hands a permit to the first waiter, or else counts it as free.
    fn release(&self) {
        let mut state = self.state.lock().unwrap();
        if let Some((_, waker)) = state.queue.pop_first() {
            // Wake only after unlocking: the poll that follows needs the lock.
            drop(state);
            waker.wake();
        } else {
            state.free += 1;
        }
    }
}

/// The future of [`Semaphore::acquire`].
#[must_use = "futures do nothing unless you `.await` or poll them"]
pub struct Acquire<'a> {
    semaphore: &'a Semaphore,
    /// Held from joining the queue until the permit is handed out.
    ticket: Option<u64>,
}

impl<'a> Future for Acquire<'a> {
    type Output = Permit<'a>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Permit<'a>> {
        let semaphore = self.semaphore;
        // One lock covers both the look and the storing of the waker, so no
        // release can fall between them.
        let mut state = semaphore.state.lock().unwrap();
        match self.ticket {
            None if state.free > 0 => state.free -= 1,
            None => {
                let ticket = state.next_ticket;
                state.next_ticket += 1;
                state.queue.insert(ticket, context.waker().clone());
                self.ticket = Some(ticket);
                return Poll::Pending;
            }
            Some(ticket) => {
                if let Some(waker) = state.queue.get_mut(&ticket) {
                    let previous = mem::replace(waker, context.waker().clone());
                    // Dropping a waker may free a task, and that task may own a permit.
                    drop(state);
                    drop(previous);
                    return Poll::Pending;
                }
                // From here on, the `Permit` is what gives the permit back.
                self.ticket = None;
            }
        }
        Poll::Ready(Permit { semaphore })
    }
}

impl Drop for Acquire<'_> {
    fn drop(&mut self) {
        let Some(ticket) = self.ticket else { return };
        let waker = self.semaphore.state.lock().unwrap().queue.remove(&ticket);
        if waker.is_none() {
            // Its turn came, and it was never polled to collect the permit.
            self.semaphore.release();
        }
    }
}

/// The right to go ahead. Dropping it gives it back.
#[must_use = "the permit is given back as soon as it is dropped"]
pub struct Permit<'a> {
    semaphore: &'a Semaphore,
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.semaphore.release();
    }
}
