//! The course as it lies on disk. Nothing here knows an exercise by name.

mod case;
mod check;
mod exercise;
mod layout;
mod manifest;
mod packages;

use std::path::{Path, PathBuf};

use fs_err as fs;

pub use self::case::{Case, Offence};
pub use self::check::{Check, Kind, Method, Test};
pub use self::exercise::Exercise;
pub use self::layout::{Layout, Part, Place, Side};
pub use self::packages::LocalPackage;
use self::packages::Packages;
use crate::error::{Error, Result};
pub use crate::files::canonical;

pub struct Course {
    pub root: PathBuf,
    /// The folders under `exercises/`, in order.
    pub names: Vec<String>,
    /// False in a handout.
    pub has_hidden_checks: bool,
}

impl Course {
    /// Opens the nearest course at or above `start`.
    pub fn find(start: &Path) -> Result<Self> {
        let start = canonical(start)?;
        let is_course = |folder: &&Path| {
            folder.join(Side::Visible.top_folder()).is_dir() && folder.join("Cargo.toml").is_file()
        };
        let root =
            start.ancestors().find(is_course).ok_or_else(|| Error::NoCourse(start.clone()))?;

        let mut names = Vec::new();
        for entry in fs::read_dir(root.join(Side::Visible.top_folder()))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.path().is_dir() && !name.starts_with('.') {
                names.push(name);
            }
        }
        names.sort();
        if names.is_empty() {
            return Err(Error::file(
                root.join(Side::Visible.top_folder()),
                "the course has no exercises",
            ));
        }
        Ok(Self {
            names,
            has_hidden_checks: root.join(Side::Hidden.top_folder()).is_dir(),
            root: root.to_owned(),
        })
    }

    /// The exercise that `name` means: `6`, `06`, `sleep`, `06_sleep` or its folder.
    pub fn exercise(&self, name: &str) -> Result<Exercise> {
        Exercise::load(
            &self.root,
            self.full_name(name)?,
            self.has_hidden_checks,
            &mut Packages::default(),
        )
    }

    /// The exercises that `names` mean, in the course's order. No name means all.
    pub fn select(&self, names: &[String]) -> Result<Vec<Exercise>> {
        let wanted = names.iter().map(|name| self.full_name(name)).collect::<Result<Vec<_>>>()?;
        let selected = self.names.iter().map(String::as_str);
        let selected = selected.filter(|name| names.is_empty() || wanted.contains(name));
        let packages = &mut Packages::default();
        selected
            .map(|name| Exercise::load(&self.root, name, self.has_hidden_checks, packages))
            .collect()
    }

    /// Fails, with the reason, in a handout.
    pub fn require_solutions(&self) -> Result<()> {
        if self.has_hidden_checks {
            return Ok(());
        }
        Err(Error::Usage("this copy of the course has no `solutions/` folder".into()))
    }

    fn full_name(&self, name: &str) -> Result<&str> {
        let last_part = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
        let wanted = last_part.to_lowercase().replace('-', "_");
        let matches = |full: &&str| {
            let (number, words) = full.split_once('_').unwrap_or((full, full));
            let same_number = number.parse().is_ok_and(|number: u32| wanted.parse() == Ok(number));
            same_number || full.eq_ignore_ascii_case(&wanted) || words == wanted
        };
        let names = self.names.iter().map(String::as_str);
        match names.clone().filter(matches).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            [] => Err(Error::unknown("exercise", name, names)),
            ref several => Err(Error::Usage(format!("`{name}` could be {}", several.join(" or ")))),
        }
    }
}
