//! The keys and their values. Each method is one step, under one lock.

use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use tokio::time::Instant;

/// With many keys, most of a command's time goes on fetching its entry from memory. This is
/// half the size of `Bytes`, and has no shared count to fetch as well.
type Text = Box<[u8]>;

#[derive(Default)]
pub struct Store(Mutex<Keys>);

#[derive(Default)]
struct Keys {
    entries: HashMap<Text, Entry>,
    /// Of exactly those entries that have a deadline, the soonest first.
    deadlines: BTreeSet<(Instant, Text)>,
}

struct Entry {
    value: Text,
    deadline: Option<Instant>,
}

impl Store {
    pub fn get(&self, key: &[u8]) -> Option<Bytes> {
        self.live_keys().entries.get(key).map(|entry| entry.value.clone().into())
    }

    pub fn set(&self, key: &[u8], value: &[u8], lifetime: Option<Duration>) {
        let deadline = lifetime.map(|lifetime| Instant::now() + lifetime);
        let mut keys = self.live_keys();
        let old_deadline = match keys.entries.get_mut(key) {
            Some(entry) => entry.overwrite(value, deadline),
            None => {
                keys.entries.insert(key.into(), Entry { value: value.into(), deadline });
                None
            }
        };
        keys.forget_deadline(key, old_deadline);
        keys.deadlines.extend(deadline.map(|deadline| (deadline, key.into())));
    }

    /// Gives how many of them there were.
    pub fn delete(&self, doomed: &[Bytes]) -> usize {
        let mut keys = self.live_keys();
        doomed.iter().filter_map(|key| keys.remove(key)).count()
    }

    /// Gives the sum, or nothing if the value is no integer or the sum would be none.
    pub fn increment(&self, key: &[u8], by: i64) -> Option<i64> {
        let zero = || Entry { value: Box::new(*b"0"), deadline: None };
        let mut keys = self.live_keys();
        let entry = keys.entries.entry(key.into()).or_insert_with(zero);
        let sum = wire::integer(&entry.value)?.checked_add(by)?;
        entry.value = sum.to_string().into_bytes().into();
        Some(sum)
    }

    /// Every use begins here, so no command sees a key that has expired, and a key that
    /// is never asked for again is freed all the same.
    fn live_keys(&self) -> MutexGuard<'_, Keys> {
        let mut keys = self.0.lock().unwrap();
        while let Some((deadline, key)) = keys.deadlines.first()
            && *deadline <= Instant::now()
        {
            let key = key.clone();
            keys.remove(&key);
        }
        keys
    }
}

impl Keys {
    fn remove(&mut self, key: &[u8]) -> Option<Entry> {
        let entry = self.entries.remove(key)?;
        self.forget_deadline(key, entry.deadline);
        Some(entry)
    }

    fn forget_deadline(&mut self, key: &[u8], deadline: Option<Instant>) {
        if let Some(deadline) = deadline {
            self.deadlines.remove(&(deadline, key.into()));
        }
    }
}

impl Entry {
    /// Gives the old deadline. A value that fits stays where it was put, next to its key, so
    /// that one fetch from memory brings both.
    fn overwrite(&mut self, value: &[u8], deadline: Option<Instant>) -> Option<Instant> {
        if self.value.len() == value.len() {
            self.value.copy_from_slice(value);
        } else {
            self.value = value.into();
        }
        mem::replace(&mut self.deadline, deadline)
    }
}
