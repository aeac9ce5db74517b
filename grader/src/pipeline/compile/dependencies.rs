//! The crates that answers and checks use.
//!
//! Each distinct set is built once, and owes nothing to any answer. Its products
//! are then linked into a folder that never changes, and that is all of the build
//! folder that a confined process can read.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::{Deserialize, Serialize};

use super::cargo::{BUNDLE, Cargo, PROTOCOL, Products, crate_name};
use super::hooks::Hooks;
use super::seal::{self, Seal, Times};
use super::toolchain::Toolchain;
use crate::course::Exercise;
use crate::digest::digest;
use crate::error::Result;
use crate::fault::Fault;
use crate::files;
use crate::pipeline::machine::Machine;

const INDEX: &str = "crates.json";

pub struct Dependencies {
    folder: PathBuf,
    course: PathBuf,
    lock_file: String,
    /// Of what every set depends on.
    common_digest: String,
}

/// One set, built.
pub struct Libraries {
    pub hooks: Hooks,
    seal: Seal,
    index: Index,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// File names, by the name that source code uses.
    crates: BTreeMap<String, Vec<String>>,
    /// Folders of native libraries, beside the set's own.
    link_paths: Vec<PathBuf>,
}

impl Dependencies {
    pub fn new(course: &Path, folder: PathBuf) -> Result<Self> {
        let lock_file = files::read_text(&course.join("Cargo.lock"))?;
        let common_digest = digest((&lock_file, PROTOCOL));
        Ok(Self { folder, course: course.to_owned(), lock_file, common_digest })
    }

    pub fn digest(&self, exercise: &Exercise) -> String {
        let mut parts = vec![self.common_digest.clone()];
        for (name, dependency) in &exercise.dependencies {
            let settings = dependency.iter().filter(|(key, _)| *key != "path");
            parts.push(name.clone());
            parts.extend(settings.map(|(key, value)| format!("{key}={value}")));
        }
        parts.extend(exercise.local_packages.iter().map(|package| package.digest.clone()));
        digest(parts)
    }

    /// Calls `on_build` if the set has to be built first.
    pub fn libraries(
        &self,
        machine: &Machine,
        toolchain: &Toolchain,
        exercise: &Exercise,
        on_build: &dyn Fn(),
    ) -> Result<Libraries> {
        let hooks = Hooks::of(exercise, toolchain);
        let set = digest((
            format!("{:?}", exercise.dependencies),
            &toolchain.identity,
            toolchain.linkage,
            hooks,
        ));
        let (versions, label) = (self.folder.join(set), self.digest(exercise));
        // Two courses may share the build folder, and differ in a lock file.
        let seal = Seal { folder: versions.join(&label), label, times: Times::WholeSeconds };
        if !seal.is_intact()? {
            let lock = files::lock_file(&self.folder)?;
            lock.lock()?;
            // Another thread or process may have built it while this one waited.
            if !seal.keep_if_intact()? {
                on_build();
                // The version before stays, since another process may be using it.
                for older in seal::all_but_the_latest(&versions, 1, 1) {
                    seal::remove(&older)?;
                }
                let cargo =
                    Cargo { machine, toolchain, hooks, course: &self.course, folder: &self.folder };
                let built = cargo.build(exercise, &self.lock_file)?;
                collect(exercise, &built, &cargo.target(), &seal.folder)?;
                seal.apply()?;
            }
        }
        Ok(Libraries { index: files::read_json(&seal.folder.join(INDEX))?, hooks, seal })
    }
}

fn collect(exercise: &Exercise, built: &Products, target: &Path, folder: &Path) -> Result<()> {
    let name_of = |file: &Path| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_direct = |name: &str| {
        name == BUNDLE || exercise.dependencies.keys().any(|key| crate_name(key) == name)
    };
    let mut index = Index::default();
    for (name, files) in &built.libraries {
        let mut for_rustc = Vec::new();
        for file in files {
            let file_name = name_of(file);
            if name == BUNDLE {
                // Cargo replaces it for the next set. Windows refuses that while a compiler
                // has the file open, under whichever of its names.
                fs::copy(file, folder.join(&file_name))?;
            } else {
                share(file, &folder.join(&file_name))?;
            }
            // Cargo may have left the metadata out of the library, which comes first.
            if for_rustc.is_empty() || file_name.ends_with(".rmeta") {
                for_rustc.push(file_name);
            }
        }
        if is_direct(name) {
            index.crates.insert(name.clone(), for_rustc);
        }
    }
    for path in &built.link_paths {
        if !path.starts_with(target) {
            index.link_paths.push(path.clone());
            continue;
        }
        // While this set is in use, cargo's own folder may be cleared, or a script run again.
        for entry in files::if_present(fs::read_dir(path))?.into_iter().flatten() {
            let file = entry?.path();
            if files::is_file(&file)? {
                fs::copy(&file, folder.join(name_of(&file)))?;
            }
        }
    }
    Ok(fs::write(folder.join(INDEX), serde_json::to_vec(&index).map_err(std::io::Error::from)?)?)
}

/// Most of a set is in other sets too, and a link takes no room. It stays as it is, since cargo
/// and rustc replace a library and never write into one. Not every file system has links.
fn share(library: &Path, link: &Path) -> Result<()> {
    files::remove(link)?;
    if fs::hard_link(library, link).is_err() {
        fs::copy(library, link)?;
    }
    Ok(())
}

impl Libraries {
    pub fn folder(&self) -> &Path {
        &self.seal.folder
    }

    /// The compiler's arguments for using and linking every crate of the set.
    pub fn all(&self) -> Vec<OsString> {
        let mut arguments = self.arguments(|_| true);
        arguments.extend(self.link_paths().map(|path| joined("-Lnative=", path)));
        arguments
    }

    /// The compiler's arguments for using only `packages`.
    pub fn only(&self, packages: &[String]) -> Vec<OsString> {
        self.arguments(|name| packages.iter().any(|package| crate_name(package) == name))
    }

    pub fn link_paths(&self) -> impl Iterator<Item = &Path> {
        [&self.seal.folder].into_iter().chain(&self.index.link_paths).map(PathBuf::as_path)
    }

    pub fn require_intact(&self) -> Result<()> {
        if self.seal.is_intact()? {
            return Ok(());
        }
        Err(Fault::Vanished(self.folder().to_owned()).into())
    }

    fn arguments(&self, wanted: impl Fn(&str) -> bool) -> Vec<OsString> {
        // `dependency=` finds only what another crate needs, never an `extern crate`.
        let mut arguments = vec![joined("-Ldependency=", self.folder())];
        for (name, files) in self.index.crates.iter().filter(|(name, _)| wanted(name)) {
            let option = format!("--extern={name}=");
            arguments.extend(files.iter().map(|file| joined(&option, &self.folder().join(file))));
        }
        arguments
    }
}

/// An option with a path for its value.
pub fn joined(option: &str, path: &Path) -> OsString {
    OsString::from_iter([option.as_ref(), path.as_os_str()])
}
