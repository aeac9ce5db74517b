//! Fitting a workspace's manifest and lock file to the packages that it holds.

use std::path::Path;
use std::process::Command;

use toml::{Table, Value};

use crate::error::Result;
use crate::parallel::Cancel;
use crate::{files, sandbox};

pub const MANIFEST: &str = "Cargo.toml";
pub const LOCK_FILE: &str = "Cargo.lock";
pub const CARGO_CONFIG: &str = ".cargo/config.toml";
/// Cargo stops at an entry of either list that matches no folder.
pub const MEMBER_LISTS: [&str; 2] = ["members", "default-members"];

/// The folder of the package whose manifest is at `path`, if that is one.
pub fn package_of(path: &str) -> Option<&str> {
    path.strip_suffix(MANIFEST)?.strip_suffix('/')
}

/// What the manifest has under `key` in `[workspace]`.
pub fn setting<'a>(manifest: &'a mut Table, key: &str) -> Option<&'a mut Value> {
    manifest.get_mut("workspace")?.get_mut(key)
}

/// Whether an entry of a list of members, such as `exercises/*`, means `folder`.
pub fn covers(member: &Value, folder: &str) -> bool {
    let Some(pattern) = member.as_str().and_then(|member| files::joined("", member)) else {
        return false;
    };
    let matches = |(pattern, name): (&str, &str)| match pattern.split_once(['*', '?', '[']) {
        Some((start, _)) => name.starts_with(start),
        None => name == pattern,
    };
    pattern.split('/').count() == folder.split('/').count()
        && pattern.split('/').zip(folder.split('/')).all(matches)
}

/// The lock file of the workspace in `draft`, once cargo has dropped the packages
/// that are gone, added those that are missing, and changed nothing else.
pub fn fitted_lock_file(draft: &Path, course: &Path, cancel: &Cancel) -> Result<String> {
    let update = |options: &[&str]| {
        let mut cargo = Command::new("cargo");
        // The course's folder decides the toolchain and the registry.
        cargo.current_dir(course).args(["update", "--workspace"]).args(options);
        cargo.arg("--manifest-path").arg(draft.join(MANIFEST));
        sandbox::output_of(cargo, "could not update the lock file", cancel)
    };
    if let Err(error) = update(&[]) {
        cancel.check()?;
        update(&["--offline"]).map_err(|_| error)?;
    }
    files::read_text(&draft.join(LOCK_FILE))
}
