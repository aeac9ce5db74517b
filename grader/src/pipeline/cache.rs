//! Results on disk, under the digest of everything that they depend on.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use fs_err as fs;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::digest;
use crate::error::Result;
use crate::files::Sources;
use crate::verdict::{Outcome, Stop};
use crate::{files, sandbox};

/// For each exercise: room for the largest class, twice over.
const MOST_ENTRIES: usize = 4000;

pub struct Cache {
    folder: PathBuf,
}

/// What an entry is about.
#[derive(Hash)]
pub enum Subject<'a> {
    Checks {
        answer: &'a Sources,
        only: Option<&'a [&'a str]>,
    },
    /// Kept because even listing an exercise's checks means parsing them.
    Stopped(&'a Stop),
    Advice(&'a Sources),
    Lesson {
        text: &'a str,
        reference: &'a Sources,
    },
    Demo {
        source: &'a str,
        answer: &'a Sources,
    },
    /// The file of a compiler, by its size and time.
    Toolchain(&'a str),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    group: String,
    digest: String,
}

impl Key {
    /// `context` is all else that a result for `subject` depends on.
    pub fn new(group: &str, subject: &Subject<'_>, context: impl Hash) -> Self {
        Self { group: group.to_owned(), digest: digest((subject, context)) }
    }
}

impl Cache {
    pub fn open(folder: PathBuf) -> Result<Self> {
        let cache = Self { folder };
        cache.create()?;
        Ok(cache)
    }

    fn create(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        Ok(sandbox::keep_private(&self.folder)?)
    }

    /// An entry that is unreadable, damaged, or was stored under another key, is absent.
    pub fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        let entry = fs::read_to_string(self.path_of(key)).ok()?;
        let (checksum, json) = entry.split_once('\n')?;
        (checksum == digest((key, json))).then(|| serde_json::from_str(json).ok())?
    }

    pub fn remove(&self, key: &Key) -> Result<()> {
        files::remove(&self.path_of(key))
    }

    pub fn put(&self, key: &Key, value: &impl Serialize) -> Result<()> {
        // It may have been deleted since it was opened.
        self.create()?;
        let json = serde_json::to_string(value).expect("results are plain data");
        files::write_atomically(&self.path_of(key), format!("{}\n{json}", digest((key, &json))))?;
        // Keys are uniform, so this looks after about one write in 256.
        if key.digest.starts_with("00") {
            forget_oldest(&self.folder.join(&key.group))?;
        }
        Ok(())
    }

    pub fn get_or_make<T>(&self, key: &Key, make: impl FnOnce() -> Result<T>) -> Result<T>
    where
        T: Serialize + DeserializeOwned,
    {
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let value = make()?;
        self.put(key, &value)?;
        Ok(value)
    }

    fn path_of(&self, key: &Key) -> PathBuf {
        self.folder.join(&key.group).join(&key.digest)
    }
}

/// A lock for each answer in hand, so that equal answers in a class are graded
/// once. It also keeps, for this run, an outcome too doubtful for the cache.
#[derive(Default)]
pub struct InHand(Mutex<HashMap<Key, Entry>>);

type Entry = Arc<Mutex<Option<Outcome>>>;

impl InHand {
    pub fn entry_for(&self, key: &Key) -> Entry {
        let mut entries = self.0.lock().unwrap();
        entries.retain(|_, entry| Arc::strong_count(entry) > 1 || entry.lock().unwrap().is_some());
        Arc::clone(entries.entry(key.clone()).or_default())
    }
}

fn forget_oldest(folder: &Path) -> Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    let excess = entries.len().saturating_sub(MOST_ENTRIES);
    entries.sort_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok());
    entries[..excess].iter().try_for_each(|entry| files::remove(&entry.path()))
}
