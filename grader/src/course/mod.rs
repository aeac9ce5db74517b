//! The course as it lies on disk. Nothing here knows an exercise by name.

mod case;
mod cfg;
mod check;
mod exercise;
mod folders;
mod layout;
mod manifest;
mod names;
mod packages;
mod route;
mod stage;
mod tests_file;
mod topic;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use self::check::{Case, Check, Kind, Method, Offence, Test};
pub use self::exercise::Exercise;
pub use self::layout::{Layout, Part, Place, Side, number_and_words};
use self::names::Names;
pub use self::packages::LocalPackage;
use self::packages::Packages;
pub use self::route::Route;
pub use self::stage::Stage;
pub use self::topic::Topic;
use crate::error::{Error, Result};
use crate::files;

pub struct Course {
    pub root: PathBuf,
    /// Of the exercises, in order.
    pub names: Vec<String>,
    /// Whether any exercise has them. False in a handout.
    pub has_hidden_checks: bool,
    copies: Vec<folders::Copy>,
}

impl Course {
    /// Opens the nearest course at or above `start`.
    pub fn find(start: &Path) -> Result<Self> {
        let start = files::canonical(start)?;
        for folder in start.ancestors() {
            if files::is_folder(&folder.join(Side::Visible.top_folder()))?
                && files::is_file(&folder.join("Cargo.toml"))?
            {
                return Self::open(folder);
            }
        }
        Err(Error::NoCourse(start))
    }

    fn open(root: &Path) -> Result<Self> {
        let (names, copies) = folders::exercises_and_copies(root)?;
        if names.is_empty() {
            let exercises = root.join(Side::Visible.top_folder());
            return Err(Error::file(exercises, "the course has no exercises"));
        }
        let mut has_hidden_checks = false;
        for name in &names {
            has_hidden_checks = has_hidden_checks || folders::has_hidden_side(root, name)?;
        }
        Ok(Self { root: root.to_owned(), names, has_hidden_checks, copies })
    }

    /// The one exercise that `name` means.
    pub fn exercise(&self, name: &str) -> Result<Exercise> {
        match self.meaning_of(name)?[..] {
            [only] => Exercise::load(&self.root, only, &mut Packages::default()),
            _ => Err(Error::Usage(format!("`{name}` means several exercises; name one"))),
        }
    }

    /// The exercises that `names` mean, in the course's order. No name means all.
    pub fn select(&self, names: &[String]) -> Result<Vec<Exercise>> {
        let packages = &mut Packages::default();
        let selected = self.names_meant_by(names)?;
        selected.iter().map(|name| Exercise::load(&self.root, name, packages)).collect()
    }

    /// Like [`Self::select`], and without reading the exercises.
    pub fn names_meant_by(&self, names: &[String]) -> Result<Vec<String>> {
        let mut selected = BTreeSet::new();
        for name in names {
            selected.extend(self.meaning_of(name)?);
        }
        if names.is_empty() {
            selected.extend(self.names.iter().map(String::as_str));
        }
        Ok(selected.into_iter().map(str::to_owned).collect())
    }

    pub fn has(&self, exercise: &str) -> bool {
        self.names.iter().any(|name| name == exercise)
    }

    /// Fails, with the reason, in a handout.
    pub fn require_solutions(&self) -> Result<()> {
        if self.has_hidden_checks {
            return Ok(());
        }
        let solutions = Side::Hidden.top_folder();
        Err(Error::Usage(format!("this copy of the course has no `{solutions}/` of its exercises")))
    }

    /// The packages inside the course that the one in `folder` names. All are from its root.
    pub fn path_dependencies(&self, folder: &str) -> Result<Vec<String>> {
        let folders = Packages::default().named_by(&self.root.join(folder))?;
        let inside = folders.iter().filter(|folder| folder.starts_with(&self.root));
        Ok(inside
            .filter_map(|path| files::joined("", &files::relative(path, &self.root)))
            .collect())
    }

    /// The folders beside the exercises' own that are copies, or that hold no package.
    pub fn stray_folders(&self) -> Result<Vec<String>> {
        let mut strays = Vec::new();
        for side in Side::BOTH {
            for name in folders::names_in(&self.root, side)? {
                let folder = Layout::of(&name).folder(side);
                if self.has(&name) || !files::is_folder(&self.root.join(&folder))? {
                    continue;
                }
                let inside = files::list(&self.root.join(&folder), |path| path == "target")?;
                let has_package = inside.iter().any(|path| path.ends_with("Cargo.toml"));
                if !has_package || self.copies.iter().any(|copy| copy.name == name) {
                    strays.push(folder);
                }
            }
        }
        Ok(strays)
    }

    fn meaning_of(&self, name: &str) -> Result<Vec<&str>> {
        Names { root: &self.root, exercises: &self.names, copies: &self.copies }.meaning_of(name)
    }
}
