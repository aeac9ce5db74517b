//! Taking answers out of a working copy, a folder or an archive.
//!
//! Only Rust files are ever read. A submission is a stranger's data: whatever is
//! wrong with it is a result, never an error. A fault of the machine in reading it
//! is an error, never a result.

mod answer;
#[cfg(feature = "teaching")]
mod archive;
mod catalogue;
mod collect;
mod copy;
pub mod fault;
mod folder;
mod names;
mod outline;
#[cfg(feature = "teaching")]
mod packed;
#[cfg(feature = "teaching")]
mod search;
mod sorting;
mod strays;

use std::path::{Path, PathBuf};

pub use self::answer::{Answer, Submission, Taken, not_used};
#[cfg(feature = "teaching")]
pub use self::archive::{Entry, MOST_ARCHIVE_BYTES, read_archive};
pub use self::catalogue::Catalogue;
use self::collect::Collector;
pub use self::collect::MOST_FILE_BYTES;
pub use self::names::{
    Packing, STORED_ANSWERS, holds_rust, is_rust, is_skipped, may_hold_work, stem,
};
pub use self::outline::spare_files;
use crate::course::Exercise;
use crate::error::Result;

/// One folder, archive or loose file of a submission.
#[derive(Clone)]
pub struct Upload {
    pub path: PathBuf,
    /// What the student called it. A platform puts its own prefix on the file.
    pub name: String,
}

impl Upload {
    pub fn at(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { path: path.to_owned(), name }
    }
}

impl Taken {
    /// The learner's answer, in the course itself.
    pub fn from_working_copy(exercise: &Exercise) -> Result<Self> {
        let catalogue = Catalogue::of_one(exercise);
        let mut collector = Collector::new(&catalogue);
        let root: &Path = &exercise.root;
        folder::take_answer(root, &root.join(exercise.answer_folder()), &mut collector)?;
        Ok(copy::choose(exercise, collector.found.in_place.into_values().collect()).taken)
    }

    pub fn from_reference(exercise: &Exercise) -> Result<Self> {
        Ok(Self {
            answer: Answer::Files(exercise.reference()?),
            folder: exercise.layout().reference_folder(),
            notes: Vec::new(),
        })
    }
}
