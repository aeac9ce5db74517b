//! The parts of cargo's manifests that the grader reads.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value};

use super::cfg;
use super::topic::Topic;
use crate::error::{Error, Result};
use crate::files;

#[derive(Deserialize)]
pub struct ExerciseManifest {
    pub package: ExercisePackage,
    pub lib: Lib,
    #[serde(flatten)]
    pub dependencies: Dependencies,
}

#[derive(Deserialize)]
pub struct ExercisePackage {
    pub name: String,
    pub metadata: Metadata,
}

#[derive(Deserialize)]
pub struct Metadata {
    pub wakelab: Settings,
    #[serde(default)]
    pub teaching: Teaching,
}

/// Add no key here. A learner takes a newer course with their own, older grader,
/// and that refuses a key in this table that it does not know.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub title: String,
    pub part: String,
    /// Of an exercise that has neither stages nor a file of hints.
    #[serde(default)]
    pub hints: Vec<String>,
    pub weight: Option<NonZeroU16>,
    /// Apart from `[dependencies]`, which a learner may add to.
    #[serde(default)]
    pub crates: Vec<String>,
    #[serde(default, rename = "unsafe")]
    pub allows_unsafe: bool,
}

/// What guides a learner, and changes no score.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Teaching {
    /// The ways through the course that take this exercise in.
    #[serde(default)]
    pub routes: Vec<String>,
    /// Their titles.
    #[serde(default)]
    pub stages: Vec<String>,
    /// The compiler's errors that the lesson explains.
    #[serde(default)]
    pub explains: Vec<Topic>,
    /// Crates that a learner may reach for, each with why it is not allowed.
    #[serde(default)]
    pub leaves_out: BTreeMap<String, String>,
    /// What to say where the checks do not compile against an answer.
    pub if_unfit: Option<String>,
}

#[derive(Deserialize)]
pub struct Lib {
    pub name: String,
    pub path: Option<String>,
}

/// Of a package that an exercise depends on.
#[derive(Deserialize)]
pub struct PackageManifest {
    pub package: Package,
    #[serde(flatten)]
    pub dependencies: Dependencies,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
}

#[derive(Deserialize)]
pub struct Dependencies {
    #[serde(flatten)]
    everywhere: Tables,
    #[serde(default)]
    target: BTreeMap<String, Tables>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Tables {
    pub dependencies: Table,
    pub dev_dependencies: Table,
    pub build_dependencies: Table,
}

impl Dependencies {
    pub fn on_any_system(&self) -> impl Iterator<Item = &Tables> {
        self.target.values().chain([&self.everywhere])
    }

    /// Tables for a target that is named by its triple are left out.
    pub fn on_this_system(self) -> Result<Tables, String> {
        let mut merged = self.everywhere;
        for (target, tables) in self.target {
            if cfg::is_this_target(&target)? {
                merged.dependencies.extend(tables.dependencies);
                merged.dev_dependencies.extend(tables.dev_dependencies);
            }
        }
        Ok(merged)
    }
}

/// What the members of a workspace may inherit.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Workspace {
    #[serde(skip)]
    root: PathBuf,
    pub package: Table,
    dependencies: Table,
}

impl Workspace {
    /// The workspace whose root is `folder`, if it is one.
    pub fn at(folder: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Manifest {
            workspace: Option<Workspace>,
        }
        let path = folder.join("Cargo.toml");
        if !files::is_file(&path)? {
            return Ok(None);
        }
        let Manifest { workspace } = files::read_toml(&path)?;
        Ok(workspace.map(|workspace| Self { root: folder.to_owned(), ..workspace }))
    }

    /// A member's dependency in a form that means the same in any manifest.
    pub fn resolve(&self, name: &str, own: &Value, member: &Path) -> Result<Table> {
        let own = as_table(own, member);
        if !own.contains_key("workspace") {
            return Ok(own);
        }
        let shared = self.dependencies.get(name).ok_or_else(|| undeclared(name, member))?;
        let mut inherited = as_table(shared, &self.root);
        if let Some(Value::Array(more)) = own.get("features")
            && let Value::Array(features) =
                inherited.entry("features").or_insert(Value::Array(Vec::new()))
        {
            features.extend_from_slice(more);
        }
        Ok(inherited)
    }
}

pub fn undeclared(dependency: &str, member: &Path) -> Error {
    Error::file(member.join("Cargo.toml"), format!("the dependency `{dependency}` is not declared"))
}

fn as_table(dependency: &Value, base: &Path) -> Table {
    let Value::Table(table) = dependency else {
        return Table::from_iter([("version".to_owned(), dependency.clone())]);
    };
    let mut table = table.clone();
    if let Some(Value::String(path)) = table.get_mut("path") {
        *path = base.join(&*path).to_string_lossy().into_owned();
    }
    table
}
