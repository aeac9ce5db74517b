//! `collected.json`: which commit each student's folder holds, for `class` to read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::assignment::Time;
use crate::class::batch::Delivery;
use crate::class::identity::is_no_stem;
use crate::class::student::{Commit, SentAs, Student};
use crate::error::{Error, Result};
use crate::files;
use crate::submission::Upload;

#[derive(Default, Serialize, Deserialize)]
pub struct Collection {
    #[serde(skip)]
    pub(super) root: PathBuf,
    pub assignment: Option<String>,
    /// By the name of the folder.
    pub repositories: BTreeMap<String, Collected>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Collected {
    pub name: String,
    pub commit: Option<Commit>,
    /// Why the folder may not be graded.
    pub failure: Option<String>,
    pub notes: Vec<String>,
    /// Other branches with work on them, and links.
    pub unused: Vec<String>,
    /// Each fetch that went well, as far as it says something new.
    pub fetches: Vec<Fetch>,
}

/// What the branches pointed to at a time of our own clock, which no student can set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fetch {
    pub time: Time,
    /// Of the branch that was taken.
    pub tip: String,
    pub all_tips: Vec<String>,
}

impl Collection {
    pub const FILE: &str = "collected.json";

    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(Self::FILE);
        if !files::is_file(&path)? {
            return Ok(None);
        }
        let collection = Self { root: folder.to_owned(), ..files::read_json(&path)? };
        match collection.repositories.keys().find(|name| is_no_stem(name)) {
            Some(name) => Err(Error::file(path, format!("`{name}` is no folder's name"))),
            None => Ok(Some(collection)),
        }
    }

    pub(in crate::class) fn deliveries(&self) -> Vec<(Student, Delivery)> {
        let mut deliveries = Vec::new();
        for (folder, Collected { name, commit, failure, notes, unused, .. }) in &self.repositories {
            let (name, commit, upload) = (name.clone(), commit.clone(), Some(folder.clone()));
            let mut sent_as =
                SentAs { name, commit, upload, notes: notes.clone(), ..SentAs::default() };
            let mut delivery = Delivery { unused: unused.clone(), ..Delivery::default() };
            if let Some(failure) = failure {
                // The cause is for the teacher, and the problem goes into the feedback too.
                sent_as.notes.push(format!("`collect`: {failure}"));
                delivery.problems.push("The repository could not be collected.".into());
            } else if sent_as.commit.is_some() {
                delivery.uploads.push(Upload { path: self.root.join(folder), name: String::new() });
            }
            deliveries.push((Student { sent_as: Some(sent_as), ..Student::default() }, delivery));
        }
        deliveries
    }
}
