//! One row of the gradebook: who it is, and where their files are.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::names::before_copies;
use super::sender::Platform;
use crate::assignment::Time;
use crate::error::Result;
use crate::files;
use crate::submission::STORED_ANSWERS;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Student {
    pub name: String,
    /// The stem of their files: safe on every system, and no one else's.
    pub file: String,
    pub id: String,
    pub late: bool,
    pub sent_something: bool,
    /// An index into the roster's people.
    pub on_roster: Option<usize>,
    /// The same for each member, if this is the row of a group's submission.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<usize>,
    pub attention: Vec<String>,
    /// The number of the shard that grades them, which a later batch does not change.
    #[serde(default)]
    pub shard: usize,
    /// Absent for someone who is only on the roster.
    #[serde(default)]
    pub sent_as: Option<SentAs>,
}

/// Who a student is by their uploads alone. Each run matches this to its own roster.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SentAs {
    pub name: String,
    /// The platform's.
    pub id: String,
    /// The start of the name that everyone's has, such as `rust-hw1-`.
    pub prefix: String,
    /// The name of the latest folder or file.
    pub upload: Option<String>,
    /// What was odd about the uploads.
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub platform: Option<Platform>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
}

/// What `collect` took from a repository.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub hash: String,
    /// The last change to the answers, up to this commit.
    pub changed: Option<Time>,
    /// The first change to them that came too late to be taken.
    pub later: Option<Time>,
}

impl SentAs {
    /// The name without what everyone's starts with.
    pub fn login(&self) -> &str {
        self.name.strip_prefix(&self.prefix).unwrap_or(&self.name)
    }
}

impl Student {
    pub fn record_path(&self) -> String {
        format!("reports/{}.json", self.file)
    }

    pub fn feedback_path(&self) -> String {
        format!("feedback/{}.txt", self.file)
    }

    pub fn answers_path(&self) -> String {
        format!("{STORED_ANSWERS}/{}", self.file)
    }

    /// All that the results hold of them.
    pub fn paths(&self) -> [String; 3] {
        [self.record_path(), self.feedback_path(), self.answers_path()]
    }

    pub fn has_files_in(&self, results: &Path) -> Result<bool> {
        for path in self.paths() {
            if files::exists(&results.join(path))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn platform(&self) -> Option<Platform> {
        self.sent_as.as_ref()?.platform
    }

    /// The same for rows that may be one person's, such as `ada` and `ada (1)`.
    pub fn likeness(&self) -> (String, String) {
        (before_copies(&self.name), self.id.clone())
    }

    pub fn upload(&self) -> Option<&str> {
        self.sent_as.as_ref()?.upload.as_deref()
    }

    pub fn commit(&self) -> Option<&Commit> {
        self.sent_as.as_ref()?.commit.as_ref()
    }

    pub fn is_a_group(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn has_the_same_upload_as(&self, other: &Self) -> bool {
        self.upload().is_some() && self.upload() == other.upload()
    }

    /// Whether rows from two batches are surely one person's.
    pub fn is_the_same_as(&self, other: &Self) -> bool {
        let same_person = self.on_roster.is_some() && self.on_roster == other.on_roster;
        let senders = self.sent_as.as_ref().zip(other.sent_as.as_ref());
        let same_sender = senders.is_some_and(|(a, b)| a.name == b.name && a.id == b.id);
        same_person || same_sender || self.has_the_same_upload_as(other)
    }
}
