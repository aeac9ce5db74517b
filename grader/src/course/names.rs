//! The ways to name exercises: `6`, `06`, `sleep`, `06_sleep`, `1-3`, `4,6`, or a path.

use std::ops::RangeInclusive;
use std::path::Path;

use super::folders::Copy;
use super::layout::{Layout, Side, number_and_words};
use crate::error::{Error, Result};
use crate::files;

pub struct Names<'a> {
    pub root: &'a Path,
    pub exercises: &'a [String],
    pub copies: &'a [Copy],
}

impl<'a> Names<'a> {
    /// At least one exercise.
    pub fn meaning_of(&self, name: &str) -> Result<Vec<&'a str>> {
        if let Some(exercise) = self.called(name)? {
            return Ok(vec![exercise]);
        }
        if let Some(range) = as_range(name) {
            return self.numbered(&range);
        }
        let path = Path::new(name);
        // Before the list, since a path may have a comma in it.
        if path.exists() || !name.contains(',') {
            return self.at(path);
        }
        let mut listed = Vec::new();
        for item in name.split(',') {
            listed.extend(self.meaning_of(item.trim())?);
        }
        Ok(listed)
    }

    fn all(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.exercises.iter().map(String::as_str)
    }

    fn called_exactly(&self, name: &str) -> Option<&'a str> {
        self.all().find(|&exercise| exercise == name)
    }

    fn called(&self, name: &str) -> Result<Option<&'a str>> {
        if let Some(exercise) = self.called_exactly(name) {
            return Ok(Some(exercise));
        }
        let wanted = name.to_lowercase().replace('-', "_");
        let matches = |exercise: &&str| {
            let (number, words) = number_and_words(exercise);
            let same_number = number.is_some_and(|number| wanted.parse() == Ok(number));
            same_number || exercise.eq_ignore_ascii_case(&wanted) || words == wanted
        };
        match self.all().filter(matches).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            ref several => Err(Error::Usage(format!("`{name}` could be {}", several.join(" or ")))),
        }
    }

    /// A handout has gaps, so a range need not be whole.
    fn numbered(&self, range: &RangeInclusive<u32>) -> Result<Vec<&'a str>> {
        let is_in_range = |exercise: &&str| {
            number_and_words(exercise).0.is_some_and(|number| range.contains(&number))
        };
        let found: Vec<_> = self.all().filter(is_in_range).collect();
        if found.is_empty() {
            let (first, last) = (range.start(), range.end());
            return Err(Error::Usage(format!("no exercise has a number from {first} to {last}")));
        }
        Ok(found)
    }

    /// The exercise that `path` is in, or all that are in it.
    fn at(&self, path: &Path) -> Result<Vec<&'a str>> {
        if path.exists() {
            let path = files::canonical(path)?;
            if path == self.root || path == self.root.join(Side::Visible.top_folder()) {
                return Ok(self.all().collect());
            }
        }
        let folder = self.exercise_folder_above(path)?;
        let parts = path.iter().rev().filter_map(|part| part.to_str());
        // A path from the course's root, or into a submission, says which exercise it means.
        for name in folder.as_deref().into_iter().chain(parts) {
            if let Some(exercise) = self.called_exactly(name) {
                return Ok(vec![exercise]);
            }
            if let Some(Copy { original, .. }) = self.copies.iter().find(|copy| copy.name == name) {
                return Err(Error::Usage(format!(
                    "{name} is a copy of {original}. To make it an exercise, give it a number and \
                     a package name of its own"
                )));
            }
        }
        match self.called(&path.file_name().unwrap_or_default().to_string_lossy())? {
            Some(exercise) => Ok(vec![exercise]),
            None => Err(Error::unknown("exercise", &path.to_string_lossy(), self.all())),
        }
    }

    /// The last part need not exist: a file may be missing, or have a line number after it.
    fn exercise_folder_above(&self, path: &Path) -> Result<Option<String>> {
        let Some(path) = path.ancestors().take(2).find(|path| path.exists()) else {
            return Ok(None);
        };
        let path = files::relative(&files::canonical(path)?, self.root);
        Ok(Layout::classify(&path).map(|place| place.exercise.to_owned()))
    }
}

fn as_range(name: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = name.split_once('-')?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}
