//! Working out what an update does. Nothing here changes the course.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::merge;
use super::renamed::{self, Renamed};
use crate::course::{Course, Exercise, Layout, Part, Place, Side, number_and_words};
use crate::error::{Error, Result};
use crate::files::{self, Sources};
use crate::learner::backup;
use crate::parallel::Cancel;
use crate::workspace::{self, LOCK_FILE, MANIFEST};

/// Paths are from the course's root, and are as they will be after the renaming.
#[derive(Default)]
pub struct Plan {
    pub renamed: Vec<Renamed>,
    pub added: Vec<String>,
    /// Exercises in which the learner has work, and whose starter has changed.
    pub changed_starters: Vec<String>,
    /// Where the newer demos go, for exercises in which the learner's own one stays.
    pub demos_set_aside: Vec<String>,
    /// An exercise that stays, and a new one that has its number.
    pub same_numbers: Vec<[String; 2]>,
    pub new_files: BTreeMap<String, NewFile>,
    /// Where the next three go.
    pub backup: String,
    /// Folders that are no exercise, and have a name that a renamed one needs.
    pub in_the_way: Vec<String>,
    pub replaced: Vec<String>,
    pub withdrawn: Vec<String>,
}

pub struct NewFile {
    pub contents: Vec<u8>,
    pub permissions: Option<Permissions>,
}

/// Files by their path in the updated course, with where each lies now.
type Files = BTreeMap<String, PathBuf>;

impl Plan {
    pub(super) fn new(own: &Course, newer: &Course, cancel: &Cancel) -> Result<Self> {
        let exercises = newer.select(&[])?;
        let backup = backup::next_in(&own.root.join(Layout::BACKUPS))?;
        let mut plan = Self { backup: files::relative(&backup, &own.root), ..Self::default() };
        plan.match_exercises(own, &exercises)?;
        plan.require_same_course(own, newer)?;

        let mut incoming = files_of(newer)?;
        incoming.retain(|path, source| !is_answer(path, newer) && !source.starts_with(&own.root));
        let mut outcome = Files::new();
        for (path, source) in files_of(own)? {
            let path = plan.after_renaming(path);
            if incoming.contains_key(&path) {
                continue;
            } else if is_withdrawn(&path, own, &exercises, &incoming) && !files::is_folder(&source)?
            {
                plan.withdrawn.push(path);
            } else {
                outcome.insert(path, source);
            }
        }

        let mut wanted = BTreeMap::new();
        for (path, source) in &incoming {
            let permissions = Some(fs::metadata(source)?.permissions());
            wanted.insert(path.clone(), NewFile { contents: fs::read(source)?, permissions });
        }
        if outcome.keys().any(|path| workspace::package_of(path).is_some()) {
            outcome.extend(incoming);
            let merged = merge::workspaces(&own.root, &newer.root, &outcome, cancel)?;
            wanted.insert(MANIFEST.into(), merged.manifest.into());
            wanted.insert(LOCK_FILE.into(), merged.lock_file.into());
        }
        for exercise in &exercises {
            plan.spare_demo(&own.root, exercise, &mut wanted)?;
            if plan.takes_starter(&own.root, exercise)? {
                for (name, text) in &exercise.starter.0 {
                    let path = format!("{}/{name}", exercise.answer_folder());
                    wanted.insert(path, text.clone().into());
                }
            }
        }
        wanted.into_iter().try_for_each(|(path, file)| plan.write(&own.root, path, file))?;
        Ok(plan)
    }

    fn match_exercises(&mut self, own: &Course, newer: &[Exercise]) -> Result<()> {
        self.renamed = renamed::find(own, newer)?;
        for (from, to) in self.renamed.iter().flat_map(Renamed::paths) {
            if files::exists(&own.root.join(from))? && files::exists(&own.root.join(&to))? {
                self.in_the_way.push(to);
            }
        }
        let mut staying = own.names.clone();
        staying.retain(|name| self.renamed.iter().all(|renamed| renamed.from != *name));
        for Exercise { name, .. } in newer.iter().filter(|new| !own.has(&new.name)) {
            if self.renamed.iter().all(|renamed| renamed.to != *name) {
                self.added.push(name.clone());
            }
            let number = number_and_words(name).0;
            for old in &staying {
                if number.is_some() && number_and_words(old).0 == number {
                    self.same_numbers.push([old.clone(), name.clone()]);
                }
            }
        }
        Ok(())
    }

    /// The next assignment may have no exercise in common with this one, but it
    /// has a grader, and it does not use the same numbers for something else.
    fn require_same_course(&self, own: &Course, newer: &Course) -> Result<()> {
        let refuse = |problem: &str| Err(Error::file(&newer.root, problem));
        if newer.root.starts_with(&own.root) {
            return refuse("the newer course must lie outside this one");
        }
        for tool in Layout::TOOLS {
            let manifest = Path::new(tool).join(MANIFEST);
            if files::is_file(&own.root.join(&manifest))?
                && !files::is_file(&newer.root.join(&manifest))?
            {
                return refuse(&format!("it has no `{tool}/`, so it is not a copy of this course"));
            }
        }
        match self.same_numbers.first() {
            Some([old, new]) if self.added.len() == newer.names.len() => refuse(&format!(
                "it has no exercise in common with this course, and has {new} where this has {old}"
            )),
            _ => Ok(()),
        }
    }

    /// The demo of an exercise that is begun may hold work too, so the newer one goes beside it.
    fn spare_demo(
        &mut self,
        root: &Path,
        new: &Exercise,
        wanted: &mut BTreeMap<String, NewFile>,
    ) -> Result<()> {
        let path = new.layout().demo();
        let own = root.join(self.before_renaming(path.clone()));
        let Some(newer) = wanted.get(&path) else { return Ok(()) };
        if !files::is_file(&own)? || files::read_text(&own)? == files::decode(&newer.contents) {
            return Ok(());
        }
        let answer = root.join(self.before_renaming(new.answer_folder()));
        if files::is_folder(&answer)?
            && !backup::holds_only(&answer, &self.old_starter(root, new)?)?
        {
            let aside = format!("{path}.new");
            let newer = wanted.remove(&path);
            wanted.extend(newer.map(|newer| (aside.clone(), newer)));
            self.demos_set_aside.push(aside);
        }
        Ok(())
    }

    fn old_starter(&self, root: &Path, new: &Exercise) -> Result<Sources> {
        let folder = root.join(self.before_renaming(new.layout().starter_folder()));
        if files::is_folder(&folder)? { Sources::read(&folder) } else { Ok(Sources::default()) }
    }

    /// An answer makes way for the new starter only if it holds no work.
    fn takes_starter(&mut self, root: &Path, new: &Exercise) -> Result<bool> {
        let answer = root.join(self.before_renaming(new.answer_folder()));
        if !files::exists(&answer)? || files::list(&answer, |_| false)?.is_empty() {
            return Ok(true);
        }
        let old = self.old_starter(root, new)?;
        if old == new.starter {
            return Ok(false);
        }
        if !backup::holds_only(&answer, &old)? {
            self.changed_starters.push(new.name.clone());
            return Ok(false);
        }
        let dropped = old.0.keys().filter(|&name| !new.starter.0.contains_key(name));
        self.withdrawn.extend(dropped.map(|name| format!("{}/{name}", new.answer_folder())));
        Ok(true)
    }

    fn write(&mut self, root: &Path, path: String, file: NewFile) -> Result<()> {
        let present = root.join(self.before_renaming(path.clone()));
        if files::is_file(&present)? && fs::read(&present)? == file.contents {
            return Ok(());
        }
        if files::exists(&present)? {
            self.replaced.push(path.clone());
        }
        self.new_files.insert(path, file);
        Ok(())
    }

    fn after_renaming(&self, path: String) -> String {
        moved(path, self.renamed.iter().flat_map(Renamed::paths))
    }

    fn before_renaming(&self, path: String) -> String {
        moved(path, self.renamed.iter().flat_map(Renamed::paths).map(|(from, to)| (to, from)))
    }
}

impl From<String> for NewFile {
    fn from(text: String) -> Self {
        Self { contents: text.into_bytes(), permissions: None }
    }
}

fn moved(path: String, mut folders: impl Iterator<Item = (String, String)>) -> String {
    let moved = folders.find_map(|(from, to)| Some(to + "/" + files::inside(&path, &from)?));
    moved.unwrap_or(path)
}

/// Without builds, backups, history, and the folders that lie among the exercises by chance.
fn files_of(course: &Course) -> Result<Files> {
    let strays = course.stray_folders()?;
    let paths = files::list(&course.root, |path| {
        let name = path.rsplit('/').next().unwrap_or(path);
        [".git", "target", Layout::STATE, Layout::BACKUPS].contains(&name)
            || strays.iter().any(|stray| stray == path)
    })?;
    Ok(paths.into_iter().map(|path| (path.clone(), course.root.join(path))).collect())
}

fn is_answer(path: &str, course: &Course) -> bool {
    matches!(Layout::classify(path), Some(Place { exercise, part: Part::Answer(_), .. }) if course.has(exercise))
}

/// Whether a file that the newer course lacks would change a verdict or break a
/// build. Any other may be the learner's, and stays.
fn is_withdrawn(path: &str, own: &Course, newer: &[Exercise], incoming: &Files) -> bool {
    let Some(Place { exercise, side, part }) = Layout::classify(path) else {
        // A handout comes without the tests of the tools, and a full course keeps them.
        let is_full = newer.iter().any(|new| new.has_hidden_checks);
        let is_kept_test = own.has_hidden_checks && !is_full && path.contains("/tests/");
        return Layout::is_of_a_tool(path) && !is_kept_test;
    };
    let Some(new) = newer.iter().find(|new| new.name == exercise) else { return false };
    match (side, part) {
        (Side::Hidden, _) => new.has_hidden_checks && path.ends_with(".rs"),
        (Side::Visible, Part::Answer(_)) => false,
        (Side::Visible, Part::Starter(_)) => true,
        (Side::Visible, _) => {
            files::inside(path, &new.layout().cases_folder(side)).is_some()
                || other_file_of_module(path).is_some_and(|other| incoming.contains_key(&other))
        }
    }
}

/// A module lies in `a.rs` or in `a/mod.rs`, and rustc refuses to find both.
fn other_file_of_module(path: &str) -> Option<String> {
    match path.strip_suffix("/mod.rs") {
        Some(module) => Some(format!("{module}.rs")),
        None => Some(format!("{}/mod.rs", path.strip_suffix(".rs")?)),
    }
}
