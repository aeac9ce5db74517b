//! Telling exercises from whatever else people keep beside them.

use std::path::Path;

use fs_err as fs;

use super::layout::{Layout, Side, number_and_words};
use crate::error::Result;
use crate::files;

/// Such as `06_sleep_old`.
pub struct Copy {
    pub name: String,
    pub original: String,
}

/// A folder that looks like an exercise.
struct Candidate {
    name: String,
    number: Option<u32>,
    package: Option<String>,
    title: Option<String>,
}

/// The exercises' names are in order.
pub fn exercises_and_copies(root: &Path) -> Result<(Vec<String>, Vec<Copy>)> {
    let mut candidates = Vec::new();
    for name in names_in(root, Side::Visible)? {
        candidates.extend(Candidate::read(root, name)?);
    }
    candidates.sort_by_cached_key(Candidate::originals_first);

    let (mut exercises, mut copies) = (Vec::<Candidate>::new(), Vec::new());
    for candidate in candidates {
        match candidate.original_among(&exercises, root)? {
            Some(original) => copies.push(Copy { name: candidate.name, original }),
            None => exercises.push(candidate),
        }
    }
    let mut names: Vec<_> = exercises.into_iter().map(|exercise| exercise.name).collect();
    names.sort();
    Ok((names, copies))
}

/// What lies in one side's top folder, less the hidden files.
pub fn names_in(root: &Path, side: Side) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let entries = files::if_present(fs::read_dir(root.join(side.top_folder())))?;
    for entry in entries.into_iter().flatten() {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.'));
    Ok(names)
}

/// Any one sign will do, so that missing hidden checks are an error and not a
/// lower total. A learner who keeps their own answers there leaves none of them.
pub fn has_hidden_side(root: &Path, exercise: &str) -> Result<bool> {
    for sign in Layout::of(exercise).signs_of_a_hidden_side() {
        if files::exists(&root.join(sign))? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Candidate {
    /// A damaged exercise is still one, and loading it says what is wrong.
    fn read(root: &Path, name: String) -> Result<Option<Self>> {
        let layout = Layout::of(&name);
        let manifest = files::if_present(fs::read(root.join(layout.manifest(Side::Visible))))?;
        let manifest = String::from_utf8_lossy(manifest.as_deref().unwrap_or_default());
        if !files::is_folder(&root.join(layout.starter_folder()))?
            && !manifest.contains("metadata.wakelab")
        {
            return Ok(None);
        }
        let (package, title) = (setting(&manifest, "name"), setting(&manifest, "title"));
        Ok(Some(Self { number: number_and_words(&name).0, name, package, title }))
    }

    /// A package is named after its folder, and a copy's name is the longer one.
    fn originals_first(&self) -> impl Ord + use<> {
        let package = self.package.as_deref().unwrap_or_default().replace('-', "_");
        let is_at_home = self.number.is_some() && package.ends_with(&self.name);
        (!is_at_home, self.package.is_none(), self.name.len(), self.name.clone())
    }

    fn original_among(&self, exercises: &[Self], root: &Path) -> Result<Option<String>> {
        for other in exercises {
            let same_package = self.package.is_some() && self.package == other.package;
            let same_number = self.number.is_some() && self.number == other.number;
            let same_title = self.title.is_none() || self.title == other.title;
            let is_alike = same_package || (same_number && same_title);
            // A teacher starts a new exercise by copying both folders of an old one.
            if (same_package && same_number) || (is_alike && !has_hidden_side(root, &self.name)?) {
                return Ok(Some(other.name.clone()));
            }
        }
        Ok(None)
    }
}

/// The first `key = "value"`. Every command reads every manifest for this, and a
/// copy's may not even parse.
fn setting(manifest: &str, key: &str) -> Option<String> {
    let line = manifest.lines().find(|line| line.starts_with(key))?;
    Some(line.split_once('=')?.1.trim().trim_matches(['"', '\'']).to_owned())
}
