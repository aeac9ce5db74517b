//! Results on disk, under the digest of everything that they depend on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use fs_err as fs;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::digest;
use crate::error::Result;
use crate::verdict::Outcome;
use crate::{files, sandbox};

/// For each exercise: room for the largest class, twice over.
const MOST_ENTRIES: usize = 4000;

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn open(folder: PathBuf) -> Result<Self> {
        fs::create_dir_all(&folder)?;
        sandbox::keep_private(&folder)?;
        Ok(Self { folder })
    }

    /// An entry that is damaged, or was stored under another key, is absent.
    pub fn get<T: DeserializeOwned>(&self, group: &str, key: &str) -> Option<T> {
        let entry = fs::read_to_string(self.folder.join(group).join(key)).ok()?;
        let (checksum, json) = entry.split_once('\n')?;
        (checksum == digest((key, json))).then(|| serde_json::from_str(json).ok())?
    }

    pub fn remove(&self, group: &str, key: &str) -> Result<()> {
        files::remove(&self.folder.join(group).join(key))
    }

    pub fn put(&self, group: &str, key: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value).expect("results are plain data");
        let folder = self.folder.join(group);
        files::write_atomically(&folder.join(key), format!("{}\n{json}", digest((key, &json))))?;
        // Keys are uniform, so this looks after about one write in 256.
        if key.starts_with("00") {
            forget_oldest(&folder)?;
        }
        Ok(())
    }
}

/// A lock for each answer in hand, so that equal answers in a class are graded
/// once. It also keeps, for this run, an outcome too doubtful for the cache.
#[derive(Default)]
pub struct InHand(Mutex<HashMap<String, Entry>>);

type Entry = Arc<Mutex<Option<Outcome>>>;

impl InHand {
    pub fn entry_for(&self, key: &str) -> Entry {
        let mut entries = self.0.lock().unwrap();
        entries.retain(|_, entry| Arc::strong_count(entry) > 1 || entry.lock().unwrap().is_some());
        Arc::clone(entries.entry(key.to_owned()).or_default())
    }
}

fn forget_oldest(folder: &Path) -> Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    let excess = entries.len().saturating_sub(MOST_ENTRIES);
    entries.sort_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok());
    entries[..excess].iter().try_for_each(|entry| files::remove(&entry.path()))
}
