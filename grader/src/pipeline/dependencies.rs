//! The crates that answers and checks use, built once by cargo.
//!
//! Each distinct set is built through a generated package, which owes nothing
//! to any answer. Its products are then copied to a folder that never changes,
//! and that is all of the build folder that a confined process can read.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use fs_err as fs;
use serde::Deserialize;
use toml::{Table, toml};

use super::{Grader, Progress, seal};
use crate::course::Exercise;
use crate::digest::digest;
use crate::error::{Error, Result};
use crate::files::{self, Sources};
use crate::sandbox::{LINKS_DYNAMICALLY, Policy, Tool};

/// The generated package. Linking it links the whole set.
pub const BUNDLE: &str = "wakelab_bundle";
const INDEX: &str = "crates.json";

pub struct Dependencies {
    folder: PathBuf,
    course: PathBuf,
    lock_file: String,
    lock_digest: String,
    /// By folder: most exercises share the same few path dependencies.
    source_digests: Mutex<HashMap<String, String>>,
}

/// One set, built.
pub struct Libraries {
    pub folder: PathBuf,
    /// File names, by the name that source code uses.
    files: BTreeMap<String, String>,
}

impl Dependencies {
    pub fn new(course: &Path, folder: PathBuf) -> Result<Self> {
        let lock_file = files::read_text(&course.join("Cargo.lock"))?;
        Ok(Self {
            folder,
            course: course.to_owned(),
            lock_digest: digest(&lock_file),
            lock_file,
            source_digests: Mutex::default(),
        })
    }

    /// Of the exercise's dependencies, wherever the course lies.
    pub fn digest(&self, exercise: &Exercise) -> Result<String> {
        let mut parts = vec![self.lock_digest.clone()];
        for (name, dependency) in &exercise.dependencies {
            parts.push(name.clone());
            for (key, value) in dependency {
                parts.push(match value.as_str().filter(|_| key == "path") {
                    Some(folder) => self.source_digest(folder)?,
                    None => format!("{key}={value}"),
                });
            }
        }
        Ok(digest(parts))
    }

    fn source_digest(&self, folder: &str) -> Result<String> {
        let mut known = self.source_digests.lock().unwrap();
        if let Some(digest) = known.get(folder) {
            return Ok(digest.clone());
        }
        let path = Path::new(folder);
        let new = digest((Sources::read(path)?, files::read_text(&path.join("Cargo.toml"))?));
        known.insert(folder.to_owned(), new.clone());
        Ok(new)
    }
}

impl Grader {
    pub(super) fn libraries(&self, exercise: &Exercise) -> Result<Libraries> {
        let dependencies = &self.dependencies;
        let set = digest((format!("{:?}", exercise.dependencies), &self.toolchain.identity));
        let folder = dependencies.folder.join(set);
        let label = dependencies.digest(exercise)?;
        if !seal::is_intact(&folder, &label) {
            let lock = files::lock_file(&dependencies.folder)?;
            lock.lock()?;
            // Another thread or process may have built it while this one waited.
            if !seal::keep_if_intact(&folder, &label)? {
                (self.options.on_progress)(Progress::BuildingDependencies(exercise));
                let built = self.build_with_cargo(exercise)?;
                collect(exercise, &built, &folder)?;
                seal::apply(&folder, &label)?;
            }
        }
        Ok(Libraries { files: files::read_json(&folder.join(INDEX))?, folder })
    }

    fn build_with_cargo(&self, exercise: &Exercise) -> Result<Vec<Artifact>> {
        let Dependencies { folder, course, lock_file, .. } = &self.dependencies;
        let package = folder.join("package");
        let imports = exercise.dependencies.keys().map(|name| crate_name(name));
        let source: String = imports.map(|name| format!("pub extern crate {name};\n")).collect();
        files::write(&package.join("src/lib.rs"), source)?;
        files::write(&package.join("Cargo.toml"), bundle_manifest(exercise).to_string())?;
        files::write(&package.join("Cargo.lock"), lock_file)?;

        let target = folder.join("target");
        // Cargo goes by the times of the probe kit's files, which can lie.
        let kit = exercise.dependencies.get("probe").and_then(|kit| kit.get("path")?.as_str());
        let label = kit.map(|kit| self.dependencies.source_digest(kit)).transpose()?;
        let label = label.unwrap_or_default();
        seal::keep_if_intact(&target, &label)?;
        let mut cargo = self.toolchain.cargo();
        cargo.current_dir(course).args(["rustc", "--lib", "--color=never"]);
        cargo.arg("--message-format=json-render-diagnostics");
        cargo.arg("--manifest-path").arg(package.join("Cargo.toml"));
        cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
        cargo.arg(format!("--jobs={}", self.options.jobs));
        if LINKS_DYNAMICALLY {
            cargo.args(["--", "-Cprefer-dynamic"]);
        }
        let finished = Tool::start(cargo, Policy::TRUSTED)?.finish(&self.options.cancel);
        seal::apply(&target, &label)?;

        let finished = finished?;
        let (json, text): (Vec<_>, Vec<_>) =
            finished.output.lines().partition(|line| line.starts_with('{'));
        if !finished.succeeded {
            let text = text.into_iter().filter(|line| !line.trim_start().starts_with("Compiling"));
            return Err(Error::Toolchain {
                problem: format!("could not build the dependencies of {}", exercise.name),
                output: text.collect::<Vec<_>>().join("\n"),
            });
        }
        Ok(json.into_iter().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }
}

fn bundle_manifest(exercise: &Exercise) -> Table {
    let crate_type = if LINKS_DYNAMICALLY { "dylib" } else { "rlib" };
    let dependencies = exercise.dependencies.clone();
    toml! {
        dependencies = dependencies
        [package]
        name = BUNDLE
        edition = "2024"
        [lib]
        crate-type = [crate_type]
        [profile.dev]
        debug = false
        [workspace]
    }
}

/// One of cargo's `compiler-artifact` messages.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    filenames: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

fn collect(exercise: &Exercise, built: &[Artifact], folder: &Path) -> Result<()> {
    let mut index = BTreeMap::new();
    let direct = |name: &str| {
        name == BUNDLE || exercise.dependencies.keys().any(|key| crate_name(key) == name)
    };
    for Artifact { target, filenames } in built {
        if target.kind.iter().any(|kind| kind == "custom-build") {
            continue;
        }
        for (position, file) in filenames.iter().enumerate() {
            let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            fs::copy(file, folder.join(&name))?;
            if position == 0 && direct(&target.name) {
                index.insert(target.name.clone(), name);
            }
        }
    }
    fs::write(folder.join(INDEX), serde_json::to_vec(&index).expect("names are plain data"))?;

    // A whole second survives an archive or an image layer, and so the seal does.
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    for entry in fs::read_dir(folder)? {
        fs::OpenOptions::new().write(true).open(entry?.path())?.file().set_modified(time)?;
    }
    Ok(())
}

fn crate_name(package: &str) -> String {
    package.replace('-', "_")
}

impl Libraries {
    /// The compiler's arguments for using every crate of the set.
    pub fn all(&self) -> Vec<OsString> {
        self.arguments(|_| true)
    }

    /// The compiler's arguments for using only `packages`.
    pub fn only(&self, packages: &[String]) -> Vec<OsString> {
        self.arguments(|name| packages.iter().any(|package| crate_name(package) == name))
    }

    fn arguments(&self, wanted: impl Fn(&str) -> bool) -> Vec<OsString> {
        // `dependency=` finds only what another crate needs, never an `extern crate`.
        let mut arguments = vec![joined("-Ldependency=", &self.folder)];
        for (name, file) in self.files.iter().filter(|(name, _)| wanted(name)) {
            arguments.push(joined(&format!("--extern={name}="), &self.folder.join(file)));
        }
        arguments
    }
}

/// An option with a path for its value.
pub fn joined(option: &str, path: &Path) -> OsString {
    OsString::from_iter([option.as_ref(), path.as_os_str()])
}
