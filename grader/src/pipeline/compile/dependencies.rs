//! The crates that answers and checks use.
//!
//! Each distinct set is built once, and owes nothing to any answer. Its products
//! are then copied to a folder that never changes, and that is all of the build
//! folder that a confined process can read.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fs_err as fs;
use serde::{Deserialize, Serialize};

use super::cargo::{BUNDLE, Cargo, PROTOCOL, Products, crate_name};
use super::hooks::Hooks;
use super::seal;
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
    pub folder: PathBuf,
    pub hooks: Hooks,
    label: String,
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
        let folder = versions.join(&label);
        if !seal::is_intact(&folder, &label)? {
            let lock = files::lock_file(&self.folder)?;
            lock.lock()?;
            // Another thread or process may have built it while this one waited.
            if !seal::keep_if_intact(&folder, &label)? {
                on_build();
                forget_older(&versions)?;
                let cargo =
                    Cargo { machine, toolchain, hooks, course: &self.course, folder: &self.folder };
                collect(
                    exercise,
                    &cargo.build(exercise, &self.lock_file)?,
                    &cargo.target(),
                    &folder,
                )?;
                seal::apply(&folder, &label)?;
            }
        }
        Ok(Libraries { index: files::read_json(&folder.join(INDEX))?, folder, hooks, label })
    }
}

/// Keeps the version of a set that is about to be built, and the one before it.
fn forget_older(versions: &Path) -> Result<()> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(versions)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            folders.push((entry.metadata()?.modified()?, entry.path()));
        }
    }
    folders.sort();
    folders.iter().rev().skip(2).try_for_each(|(_, folder)| seal::remove(folder))
}

fn collect(exercise: &Exercise, built: &Products, target: &Path, folder: &Path) -> Result<()> {
    let copy = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        fs::copy(file, folder.join(&name)).map(|_| name)
    };
    let is_direct = |name: &str| {
        name == BUNDLE || exercise.dependencies.keys().any(|key| crate_name(key) == name)
    };
    let mut index = Index::default();
    for (name, files) in &built.libraries {
        let mut for_rustc = Vec::new();
        for file in files {
            let copied = copy(file)?;
            // Cargo may have left the metadata out of the library, which comes first.
            if for_rustc.is_empty() || copied.ends_with(".rmeta") {
                for_rustc.push(copied);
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
        // Cargo's own folder may be cleared while this set is in use.
        for entry in files::if_present(fs::read_dir(path))?.into_iter().flatten() {
            let file = entry?.path();
            if files::is_file(&file)? {
                copy(&file)?;
            }
        }
    }
    fs::write(folder.join(INDEX), serde_json::to_vec(&index).map_err(std::io::Error::from)?)?;

    // A whole second survives an archive or an image layer, and so the seal does.
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    for entry in fs::read_dir(folder)? {
        fs::OpenOptions::new().write(true).open(entry?.path())?.file().set_modified(time)?;
    }
    Ok(())
}

impl Libraries {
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
        [&self.folder].into_iter().chain(&self.index.link_paths).map(PathBuf::as_path)
    }

    pub fn require_intact(&self) -> Result<()> {
        if seal::is_intact(&self.folder, &self.label)? {
            return Ok(());
        }
        Err(Fault::Vanished(self.folder.clone()).into())
    }

    fn arguments(&self, wanted: impl Fn(&str) -> bool) -> Vec<OsString> {
        // `dependency=` finds only what another crate needs, never an `extern crate`.
        let mut arguments = vec![joined("-Ldependency=", &self.folder)];
        for (name, files) in self.index.crates.iter().filter(|(name, _)| wanted(name)) {
            let option = format!("--extern={name}=");
            arguments.extend(files.iter().map(|file| joined(&option, &self.folder.join(file))));
        }
        arguments
    }
}

/// An option with a path for its value.
pub fn joined(option: &str, path: &Path) -> OsString {
    OsString::from_iter([option.as_ref(), path.as_os_str()])
}
