//! Gathering what a copy of the course needs, by following what each file names.

use std::collections::BTreeSet;
use std::path::Path;

use fs_err as fs;
use toml::{Table, Value};

use super::links::Visible;
use super::modules::{self, Use};
use super::targets;
use super::tree::Tree;
use crate::course::{Check, Course, Exercise, Layout, Part, Place, Side};
use crate::error::{Error, Result};
use crate::files::{self, joined};
use crate::parallel::Cancel;
use crate::workspace::{self, CARGO_CONFIG, LOCK_FILE, MANIFEST, MEMBER_LISTS, covers, setting};

const AT_THE_ROOT: [&str; 8] = [
    ".devcontainer/devcontainer.json",
    ".gitattributes",
    ".gitignore",
    ".vscode/tasks.json",
    LOCK_FILE,
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "rustfmt.toml",
];

pub struct Packed {
    pub tree: Tree,
    /// What lies among the packed files and is not needed. A folder ends with `/`.
    pub left_out: BTreeSet<String>,
}

/// Paths are from the course's root.
pub struct Packer<'a> {
    course: &'a Course,
    sides: &'a [Side],
    tree: Tree,
    packages: BTreeSet<String>,
    /// Files whose own needs have been followed.
    followed: BTreeSet<String>,
}

impl<'a> Packer<'a> {
    pub fn new(course: &'a Course, sides: &'a [Side]) -> Self {
        let (tree, packages, followed) = Default::default();
        Self { course, sides, tree, packages, followed }
    }

    /// The exercises, the tools, and a workspace of only those.
    pub fn workspace(mut self, exercises: &[Exercise], cancel: &Cancel) -> Result<Packed> {
        let mut manifest: Table = files::read_toml(&self.course.root.join(MANIFEST))?;
        for path in AT_THE_ROOT {
            self.file(path)?;
        }
        self.tools(&mut manifest)?;
        for folder in targets::patches(&manifest).filter_map(|folder| joined("", folder)) {
            self.package(&folder)?;
        }
        self.cargo_config(Side::Visible.top_folder())?;
        exercises.iter().try_for_each(|exercise| self.exercise(exercise))?;

        for list in MEMBER_LISTS {
            if let Some(Value::Array(members)) = setting(&mut manifest, list) {
                members.retain(|member| self.packages.iter().any(|folder| covers(member, folder)));
            }
        }
        self.tree.add(MANIFEST, manifest.to_string());
        let draft = tempfile::tempdir()?;
        self.tree.write_folder(draft.path())?;
        self.tree
            .add(LOCK_FILE, workspace::fitted_lock_file(draft.path(), &self.course.root, cancel)?);
        Ok(Packed { left_out: self.left_out()?, tree: self.tree })
    }

    /// The packages of the tools that are members, or that an alias of cargo's runs.
    fn tools(&mut self, manifest: &mut Table) -> Result<()> {
        let aliases = self.file(CARGO_CONFIG)?.unwrap_or_default();
        let members = setting(manifest, "members").and_then(|members| members.as_array());
        for tool in Layout::TOOLS {
            self.cargo_config(tool)?;
            for path in self.files_in(tool)? {
                if let Some(folder) = workspace::package_of(&path)
                    && (members.is_some_and(|all| all.iter().any(|member| covers(member, folder)))
                        || aliases.contains(&path))
                {
                    self.package(folder)?;
                }
            }
        }
        Ok(())
    }

    pub fn cargo_config(&mut self, folder: &str) -> Result<()> {
        self.file(&format!("{folder}/{CARGO_CONFIG}")).map(drop)
    }

    fn exercise(&mut self, exercise: &Exercise) -> Result<()> {
        let layout = exercise.layout();
        let folder = layout.folder(Side::Visible);
        self.package(&folder)?;
        self.crate_root(&format!("{}/lib.rs", layout.answer_folder()), &folder)?;
        self.lesson(&layout.lesson(), &exercise.name)?;
        self.file(&layout.hints())?;
        self.crate_root(&layout.demo(), &folder)?;
        for &side in self.sides {
            self.crate_root(&layout.tests_file(side), &folder)?;
        }
        let checks = exercise.checks()?.iter().filter(|check| self.sides.contains(&check.side));
        for case in checks.filter_map(Check::case) {
            self.crate_root(&case.path, &folder)?;
            if files::inside(&case.path, &folder).is_some() {
                // These two are for trybuild, under plain `cargo test`.
                self.crate_root(&layout.cases_runner(), &folder)?;
                self.file(&format!("{}.stderr", case.path.trim_end_matches(".rs")))?;
            }
        }
        Ok(())
    }

    /// A link to a secret, or to another exercise, is left to dangle.
    fn lesson(&mut self, path: &str, exercise: &str) -> Result<()> {
        let Some(text) = self.first_reading(path)? else { return Ok(()) };
        let (text, folder) = (Visible::of(&text), Layout::of(exercise).folder(Side::Visible));
        for named in text.named_paths() {
            for target in [joined(&folder, &named), joined("", &named)].iter().flatten() {
                self.example(target, exercise)?;
            }
        }
        for link in text.link_targets() {
            let Some(target) = joined(&format!("{path}/.."), &link) else { continue };
            self.example(&target, exercise)?;
            match Layout::classify(&target) {
                None => _ = self.file(&target)?,
                Some(place) if place.exercise != exercise || is_secret(place, &[Side::Visible]) => {
                }
                Some(_) if target.ends_with(".md") => self.lesson(&target, exercise)?,
                Some(_) => _ = self.file(&target)?,
            }
        }
        Ok(())
    }

    /// Packs the exercise's example, if `path` is the file or the folder of one.
    fn example(&mut self, path: &str, exercise: &str) -> Result<()> {
        let layout = Layout::of(exercise);
        for root in [path.to_owned(), format!("{path}/main.rs")] {
            if files::inside(&root, &layout.examples_folder()).is_some_and(targets::is_example) {
                self.crate_root(&root, &layout.folder(Side::Visible))?;
            }
        }
        Ok(())
    }

    fn package(&mut self, folder: &str) -> Result<()> {
        if !self.packages.insert(folder.to_owned()) {
            return Ok(());
        }
        let root = &self.course.root;
        self.file(&format!("{folder}/{MANIFEST}"))?;
        let manifest: Table = files::read_toml(&root.join(folder).join(MANIFEST))?;
        if manifest.contains_key("workspace") {
            self.file(&format!("{folder}/{LOCK_FILE}"))?;
        }
        for path in targets::crate_roots(&manifest).iter().filter_map(|path| joined(folder, path)) {
            self.crate_root(&path, folder)?;
        }
        for dependency in self.course.path_dependencies(folder)? {
            self.package(&dependency)?;
        }
        Ok(())
    }

    fn crate_root(&mut self, path: &str, package: &str) -> Result<()> {
        self.module(path, &format!("{path}/.."), package)
    }

    /// `below` is where its own modules lie.
    fn module(&mut self, path: &str, below: &str, package: &str) -> Result<()> {
        let Some(text) = self.first_reading(path)? else { return Ok(()) };
        let invalid = |_| Error::file(self.course.root.join(path), "this is not valid Rust");
        let here = format!("{path}/..");
        // An exercise's code opens no file of the course, and a teacher's notes lie beside it.
        let is_exercise =
            |place: Place<'_>| place.part == Part::Other("") && self.course.has(place.exercise);
        let may_open_files = !Layout::classify(package).is_some_and(is_exercise);
        for used in modules::uses(text.parse().map_err(invalid)?, &here, below) {
            match used {
                Use::Module { path, below } => {
                    if let Some(path) = joined("", &path) {
                        self.module(&path, &below, package)?;
                    }
                }
                Use::Included(path) => self.file_from(&here, &path)?,
                Use::IncludedFromPackage(path) => self.file_from(package, &path)?,
                Use::Text(path) if may_open_files => {
                    self.file_from(package, &path)?;
                    self.file_from(&format!("{package}/templates"), &path)?;
                }
                Use::Text(_) => {}
            }
        }
        Ok(())
    }

    fn first_reading(&mut self, path: &str) -> Result<Option<String>> {
        if self.followed.insert(path.to_owned()) { self.file(path) } else { Ok(None) }
    }

    fn file_from(&mut self, folder: &str, path: &str) -> Result<()> {
        joined(folder, path).map_or(Ok(()), |path| self.file(&path).map(drop))
    }

    /// Packs the file at `path` if there is one, and gives its text.
    pub fn file(&mut self, path: &str) -> Result<Option<String>> {
        let place = Layout::classify(path);
        // `src/` may hold the teacher's own answer, so the starter stands in for it.
        let copies = match place {
            Some(Place { exercise, part: Part::Answer(name) | Part::Starter(name), .. })
                if self.course.has(exercise) =>
            {
                let layout = Layout::of(exercise);
                let folders = [layout.starter_folder(), layout.answer_folder()];
                folders.map(|folder| format!("{folder}/{name}")).to_vec()
            }
            _ => vec![path.to_owned()],
        };
        let source = self.course.root.join(&copies[0]);
        if !could_be_a_path(path) || !files::is_file(&source)? {
            return Ok(None);
        }
        if place.is_some_and(|place| is_secret(place, self.sides)) {
            return Err(Error::file(source, "this is secret, and what is handed out needs it"));
        }
        if source.ancestors().take_while(|&path| path != self.course.root).any(Path::is_symlink) {
            return Err(Error::file(source, "a link could lead to a secret; put a copy here"));
        }
        let bytes = fs::read(source)?;
        copies.iter().for_each(|path| self.tree.add(path, bytes.as_slice()));
        Ok(Some(files::decode(&bytes)))
    }

    fn files_in(&self, folder: &str) -> Result<Vec<String>> {
        let path = self.course.root.join(folder);
        if !files::is_folder(&path)? {
            return Ok(Vec::new());
        }
        let inside = files::list(&path, |path| path.rsplit('/').next() == Some("target"))?;
        Ok(inside.iter().map(|path| format!("{folder}/{path}")).collect())
    }

    fn left_out(&self) -> Result<BTreeSet<String>> {
        let mut left_out = BTreeSet::new();
        for folder in self.packages.iter().map(String::as_str).chain(Layout::TOOLS) {
            let paths = self.files_in(folder)?;
            left_out.extend(paths.iter().filter_map(|path| self.tree.missing_part(path)));
        }
        // The tools' own tests run on the full course, and are never handed out.
        left_out.retain(|path| !(Layout::is_of_a_tool(path) && path.ends_with("/tests/")));
        Ok(left_out)
    }
}

/// To those who get the checks of `sides`.
fn is_secret(place: Place<'_>, sides: &[Side]) -> bool {
    matches!(place.part, Part::Reference(_) | Part::Backups(_)) || !sides.contains(&place.side)
}

/// Most strings and some links are not, and the system would refuse to look for them.
fn could_be_a_path(text: &str) -> bool {
    text.len() < 256 && !text.contains(|c: char| c.is_control() || "\"*:<>?|".contains(c))
}
