//! The keys and their values. Each method is one step, under one lock.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use tokio::time::Instant;

#[derive(Default)]
pub struct Store(Mutex<Keys>);

#[derive(Default)]
struct Keys {
    entries: HashMap<Bytes, Entry>,
    /// Of exactly those entries that have a deadline, the soonest first.
    deadlines: BTreeSet<(Instant, Bytes)>,
}

struct Entry {
    value: Bytes,
    deadline: Option<Instant>,
}

impl Store {
    pub fn get(&self, key: &[u8]) -> Option<Bytes> {
        self.live_keys().entries.get(key).map(|entry| entry.value.clone())
    }

    pub fn set(&self, key: Bytes, value: Bytes, lifetime: Option<Duration>) {
        let deadline = lifetime.map(|lifetime| Instant::now() + lifetime);
        let mut keys = self.live_keys();
        keys.remove(&key);
        keys.deadlines.extend(deadline.map(|deadline| (deadline, key.clone())));
        keys.entries.insert(key, Entry { value, deadline });
    }

    /// Gives how many of them there were.
    pub fn delete(&self, doomed: &[Bytes]) -> usize {
        let mut keys = self.live_keys();
        doomed.iter().filter_map(|key| keys.remove(key)).count()
    }

    /// Gives the sum, or nothing if the value is no integer or the sum would be none.
    pub fn increment(&self, key: Bytes, by: i64) -> Option<i64> {
        let mut keys = self.live_keys();
        let entry = keys.entries.entry(key).or_insert(Entry { value: "0".into(), deadline: None });
        let sum = wire::integer(&entry.value)?.checked_add(by)?;
        entry.value = sum.to_string().into();
        Some(sum)
    }

    /// Every use begins here, so no command sees a key that has expired, and a key that
    /// is never asked for again is freed all the same.
    fn live_keys(&self) -> MutexGuard<'_, Keys> {
        let mut keys = self.0.lock().unwrap();
        while let Some((deadline, key)) = keys.deadlines.first().cloned()
            && deadline <= Instant::now()
        {
            keys.remove(&key);
        }
        keys
    }
}

impl Keys {
    fn remove(&mut self, key: &[u8]) -> Option<Bytes> {
        let (key, Entry { value, deadline }) = self.entries.remove_entry(key)?;
        if let Some(deadline) = deadline {
            self.deadlines.remove(&(deadline, key));
        }
        Some(value)
    }
}
