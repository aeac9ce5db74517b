//! Taking answers out of a working copy, a folder or a zip.
//!
//! Only Rust files under an exercise's `src/` are ever read. A submission is a
//! stranger's data: whatever is wrong with it is a result, never an error. A fault
//! of the machine in reading it is an error, never a result.

mod answer;
mod archive;
mod collect;
mod copy;
pub mod fault;
mod folder;
mod names;

use std::path::{Path, PathBuf};

pub use self::answer::{Answer, Submission, Taken};
pub use self::archive::{Entry, MOST_ZIP_BYTES, read_zip};
use self::collect::Collector;
pub use self::collect::MOST_FILE_BYTES;
pub use self::names::{STORED_ANSWERS, is_rust, is_skipped, is_zip};
use crate::course::Exercise;
use crate::error::Result;

impl<'a> Submission<'a> {
    /// Searches folders, zips and loose files for answers, however they are nested.
    pub fn take(parts: &[PathBuf], exercises: &'a [Exercise]) -> Result<Self> {
        let mut collector = Collector::new(exercises);
        for part in parts {
            folder::search(part, &mut collector)?;
        }
        Ok(collector.finish())
    }
}

impl Taken {
    /// The learner's answer, in the course itself.
    pub fn from_working_copy(exercise: &Exercise) -> Result<Self> {
        let mut collector = Collector::new(std::slice::from_ref(exercise));
        let root: &Path = &exercise.root;
        folder::take_answer(root, &root.join(exercise.answer_folder()), &mut collector)?;
        Ok(collector.finish().answers.remove(0).1)
    }

    pub fn from_reference(exercise: &Exercise) -> Result<Self> {
        Ok(Self {
            answer: Answer::Files(exercise.reference()?),
            folder: exercise.layout().reference_folder(),
            notes: Vec::new(),
        })
    }
}
