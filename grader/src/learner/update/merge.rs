//! One workspace for the newer course and for the packages that stay beside it,
//! such as the exercises of an earlier assignment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fs_err as fs;
use toml::{Table, Value};

use crate::error::Result;
use crate::files;
use crate::parallel::Cancel;
use crate::workspace::{self, LOCK_FILE, MANIFEST, MEMBER_LISTS, covers, setting};

pub struct Merged {
    pub manifest: String,
    pub lock_file: String,
}

/// `outcome` is every file of the updated course, with where it lies now.
pub fn workspaces(
    own: &Path,
    newer: &Path,
    outcome: &BTreeMap<String, PathBuf>,
    cancel: &Cancel,
) -> Result<Merged> {
    let packages: Vec<_> = outcome.keys().filter_map(|path| workspace::package_of(path)).collect();
    let manifest = manifest(own, newer, &packages)?;

    // Cargo reads the manifests, and only looks whether the sources are there.
    let draft = tempfile::tempdir()?;
    for (path, source) in outcome {
        if path.ends_with(MANIFEST) {
            files::write(&draft.path().join(path), fs::read(source)?)?;
        } else if path.ends_with(".rs") {
            files::write(&draft.path().join(path), "")?;
        }
    }
    files::write(&draft.path().join(MANIFEST), &manifest)?;
    files::write(&draft.path().join(LOCK_FILE), every_locked_package(own, newer)?.to_string())?;
    Ok(Merged { manifest, lock_file: workspace::fitted_lock_file(draft.path(), own, cancel)? })
}

fn manifest(own: &Path, newer: &Path, packages: &[&str]) -> Result<String> {
    let mut old: Table = files::read_toml(&own.join(MANIFEST))?;
    let new: Table = files::read_toml(&newer.join(MANIFEST))?;
    let mut merged = new.clone();
    for list in MEMBER_LISTS {
        if let (Some(Value::Array(old)), Some(Value::Array(merged))) =
            (setting(&mut old, list), setting(&mut merged, list))
        {
            for package in packages {
                if !merged.iter().any(|member| covers(member, package)) {
                    merged.extend(old.iter().find(|member| covers(member, package)).cloned());
                }
            }
        }
    }
    if let (Some(Value::Table(old)), Some(Value::Table(merged))) =
        (setting(&mut old, "dependencies"), setting(&mut merged, "dependencies"))
    {
        for (name, dependency) in old {
            merged.entry(name).or_insert(dependency.clone());
        }
    }
    // Writing the table out would drop the comments.
    if merged == new { files::read_text(&newer.join(MANIFEST)) } else { Ok(merged.to_string()) }
}

/// What only the older exercises use keeps the version that they were tested with.
fn every_locked_package(own: &Path, newer: &Path) -> Result<Table> {
    let mut lock: Table = files::read_toml(&newer.join(LOCK_FILE))?;
    if !files::is_file(&own.join(LOCK_FILE))? {
        return Ok(lock);
    }
    let mut old: Table = files::read_toml(&own.join(LOCK_FILE))?;
    if let (Some(Value::Array(mut old)), Some(Value::Array(new))) =
        (old.remove("package"), lock.get_mut("package"))
    {
        old.retain(|package| new.iter().all(|known| known.get("name") != package.get("name")));
        new.extend(old);
    }
    Ok(lock)
}
