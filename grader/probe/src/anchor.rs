//! A future that must not move, and that can tell if it has.

use std::marker::PhantomPinned;
use std::pin::Pin;
use std::ptr;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use crate::{lock, require};

/// Wraps `future` in one that is not `Unpin`, and that notes its own address.
///
/// It only compares addresses, so an answer that moves it causes no undefined
/// behaviour.
pub fn anchored<F: Future + Unpin>(future: F) -> (Anchored<F>, Anchor) {
    let anchor = Anchor::default();
    (Anchored { future: Mutex::new(future), anchor: anchor.clone(), _pin: PhantomPinned }, anchor)
}

/// The future that [`anchored`] makes.
pub struct Anchored<F> {
    // The lock gives `&mut F` from `&self`, so that `poll` needs no `unsafe`.
    future: Mutex<F>,
    anchor: Anchor,
    _pin: PhantomPinned,
}

/// Where an [`Anchored`] future has been.
#[derive(Clone, Default)]
pub struct Anchor(Arc<Mutex<Addresses>>);

#[derive(Clone, Default)]
struct Addresses {
    polled_at: Vec<usize>,
    dropped_at: Option<usize>,
}

impl Anchor {
    /// Whether the future has been polled, and only ever within `value`'s own bytes.
    pub fn is_inside<T>(&self, value: &T) -> bool {
        let start = ptr::from_ref(value).addr();
        let bytes = start..start + size_of::<T>();
        let polled_at = &lock(&self.0).polled_at;
        !polled_at.is_empty() && polled_at.iter().all(|address| bytes.contains(address))
    }

    /// Fails the check if the future has moved since its first poll.
    #[track_caller]
    pub fn require_unmoved(&self) {
        let Addresses { polled_at, dropped_at } = lock(&self.0).clone();
        let Some(&first) = polled_at.first() else { return };
        require!(
            polled_at.iter().all(|&address| address == first),
            "The future was polled at one address and then at another. From its first poll on, \
             it must stay where it is."
        );
        require!(
            dropped_at.is_none_or(|address| address == first),
            "The future was polled at one address and dropped at another. Does a `take` or a \
             `mem::replace` move it out first? Drop it in place, for instance with `Pin::set`."
        );
    }
}

impl<F: Future + Unpin> Future for Anchored<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        lock(&self.anchor.0).polled_at.push(ptr::from_ref::<Self>(&self).addr());
        Pin::new(&mut *lock(&self.future)).poll(context)
    }
}

impl<F> Drop for Anchored<F> {
    fn drop(&mut self) {
        lock(&self.anchor.0).dropped_at = Some(ptr::from_ref::<Self>(self).addr());
    }
}
