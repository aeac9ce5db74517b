//! The packages that an exercise depends on by path, such as the kit.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fs_err as fs;
use toml::Table;
use walkdir::WalkDir;

use super::manifest::{PackageManifest, Workspace};
use crate::digest::digest;
use crate::error::Result;
use crate::files;

/// Folders of a package that its library is not built from.
const UNUSED_BY_THE_LIBRARY: [&str; 4] = ["benches", "examples", "target", "tests"];

#[derive(Clone, Debug)]
pub struct LocalPackage {
    pub name: String,
    pub folder: PathBuf,
    /// Of its files, and of what it inherits from its workspace, wherever it lies.
    pub digest: String,
    /// The folders of its own path dependencies.
    needs: Vec<PathBuf>,
}

/// Reads each package and workspace once, however many exercises share it.
#[derive(Default)]
pub(super) struct Packages {
    packages: HashMap<PathBuf, LocalPackage>,
    workspaces: HashMap<PathBuf, Option<Rc<Workspace>>>,
}

impl Packages {
    /// The nearest workspace at or above `folder`. A package outside any inherits nothing.
    pub fn workspace_of(&mut self, folder: &Path) -> Result<Rc<Workspace>> {
        for root in folder.ancestors() {
            if !self.workspaces.contains_key(root) {
                self.workspaces.insert(root.to_owned(), Workspace::at(root)?.map(Rc::new));
            }
            if let Some(workspace) = &self.workspaces[root] {
                return Ok(workspace.clone());
            }
        }
        Ok(Rc::default())
    }

    /// Those of `dependencies` that have a path, and theirs in turn, in order of name.
    pub fn reached_from<'a>(
        &mut self,
        dependencies: impl Iterator<Item = &'a Table>,
    ) -> Result<Vec<LocalPackage>> {
        let mut waiting: Vec<_> = dependencies.filter_map(folder_of).collect();
        let mut reached = BTreeMap::new();
        while let Some(folder) = waiting.pop() {
            let folder = files::canonical(&folder)?;
            if !self.packages.contains_key(&folder) {
                let package = self.read(&folder)?;
                self.packages.insert(folder.clone(), package);
            }
            let package = &self.packages[&folder];
            if reached.insert((package.name.clone(), folder), package.clone()).is_none() {
                waiting.extend_from_slice(&package.needs);
            }
        }
        Ok(reached.into_values().collect())
    }

    /// Those that cargo needs in order to load the package in `folder`, with no link resolved.
    pub fn named_by(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let manifest: PackageManifest = files::read_toml(&folder.join("Cargo.toml"))?;
        let workspace = self.workspace_of(folder)?;
        let mut folders = Vec::new();
        for tables in manifest.dependencies.on_any_system() {
            let all = [&tables.dependencies, &tables.build_dependencies, &tables.dev_dependencies];
            for (name, declared) in all.into_iter().flatten() {
                folders.extend(folder_of(&workspace.resolve(name, declared, folder)?));
            }
        }
        Ok(folders)
    }

    fn read(&mut self, folder: &Path) -> Result<LocalPackage> {
        let manifest: PackageManifest = files::read_toml(&folder.join("Cargo.toml"))?;
        let workspace = self.workspace_of(folder)?;
        let mut needs = Vec::new();
        let mut settings = vec![format!("{:?}", workspace.package)];
        let tables = manifest.dependencies.on_any_system();
        let for_the_library =
            tables.flat_map(|tables| [&tables.dependencies, &tables.build_dependencies]);
        for (name, declared) in for_the_library.flatten() {
            let mut dependency = workspace.resolve(name, declared, folder)?;
            needs.extend(folder_of(&dependency));
            dependency.remove("path");
            settings.push(format!("{dependency:?}"));
        }
        let digest = digest((settings, contents(folder)?));
        Ok(LocalPackage { name: manifest.package.name, folder: folder.to_owned(), digest, needs })
    }
}

fn folder_of(dependency: &Table) -> Option<PathBuf> {
    dependency.get("path")?.as_str().map(PathBuf::from)
}

/// Files of every kind, since `include_str!` or a build script may read any.
fn contents(package: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut contents = BTreeMap::new();
    let mut entries = WalkDir::new(package).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        // Such as `.git`, or an editor's swap file.
        let is_hidden = name.starts_with('.');
        if entry.file_type().is_dir() {
            let is_unused = entry.depth() == 1 && UNUSED_BY_THE_LIBRARY.contains(&&*name);
            if is_hidden || is_unused || files::is_file(&path.join("Cargo.toml"))? {
                entries.skip_current_dir();
            }
        } else if !is_hidden && files::is_file(path)? {
            contents.insert(files::relative(path, package), fs::read(path)?);
        }
    }
    Ok(contents)
}
