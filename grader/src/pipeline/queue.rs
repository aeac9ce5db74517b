//! The order in which an answer's checks start.
//!
//! It is that of the report, so that the first failure comes as soon as it can. But one long
//! check often outlasts all the others, and the verdict waits for it. So with a core to spare,
//! whichever took longest on the owner's last answer starts first.

use std::path::PathBuf;
use std::time::Duration;

use crate::course::Check;
use crate::error::Result;
use crate::files;

pub struct Queue<'a> {
    pub entries: Vec<Entry<'a>>,
    /// Holds the name of the slowest check.
    note: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub check: &'a Check,
    /// Its place in the report.
    pub index: usize,
    /// Of the checks that wait for a core, that with the lowest goes first.
    pub place: usize,
}

impl<'a> Queue<'a> {
    pub fn new(checks: &[&'a Check], cores: usize, note: PathBuf) -> Result<Self> {
        let slowest = files::if_present(fs_err::read(&note))?.filter(|_| cores > 1);
        let mut entries = Vec::new();
        for (index, &check) in checks.iter().enumerate() {
            let is_slowest = slowest.as_deref() == Some(check.name.as_bytes());
            entries.push(Entry { check, index, place: if is_slowest { 0 } else { index + 1 } });
        }
        entries.sort_by_key(|entry| entry.place);
        Ok(Self { entries, note })
    }

    /// `times` are how long each of the entries ran.
    pub fn remember(&self, times: impl Iterator<Item = Duration>) -> Result<()> {
        match self.entries.iter().zip(times).max_by_key(|&(_, time)| time) {
            Some((slowest, _)) => files::write(&self.note, &slowest.check.name),
            None => Ok(()),
        }
    }
}
