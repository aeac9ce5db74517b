//! Paths that an editor can open from where the command was run.
//!
//! Verdicts name files as the course lays them out, which is what lets one
//! cached verdict serve any folder.

use std::path::{Path, PathBuf};

use super::text::one_line;
use crate::course::{Layout, Part, Place, Side};

#[derive(Default)]
pub struct Paths {
    course: PathBuf,
    submission: PathBuf,
}

impl Paths {
    pub fn new(course: &Path, submission: &Path, working_folder: &Path) -> Self {
        let shortest = |path: &Path| path.strip_prefix(working_folder).unwrap_or(path).to_owned();
        Self { course: shortest(course), submission: shortest(submission) }
    }

    pub fn in_course(&self, path: &str) -> String {
        one_line(&self.course.join(path).to_string_lossy())
    }

    pub fn in_submission(&self, path: &str) -> String {
        one_line(&self.submission.join(path).to_string_lossy())
    }

    /// Where a verdict's `file` is, for an answer to `exercise` that was taken from `folder`.
    pub fn of_file(&self, file: &str, exercise: &str, folder: &str) -> String {
        match Layout::classify(file) {
            Some(Place { exercise: own, part: Part::Answer(name), .. }) if own == exercise => {
                self.in_submission(&format!("{folder}/{name}"))
            }
            _ => self.in_course(file),
        }
    }

    /// The same for the paths in what a compiler or a panic printed, which are only text.
    pub fn localise(&self, text: &str, exercise: &str, folder: &str) -> String {
        let layout = Layout::of(exercise);
        let folders = Side::BOTH.map(|side| layout.tests_folder(side));
        let prefixes = folders.into_iter().chain([layout.answer_folder()]).map(|path| path + "/");
        prefixes.fold(text.to_owned(), |text, prefix| {
            text.replace(&prefix, &self.of_file(&prefix, exercise, folder))
        })
    }
}
