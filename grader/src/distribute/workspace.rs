//! The workspace without its secrets: chosen starters, and the grader.

use std::process::Command;

use toml::{Table, Value};

use super::Tree;
use crate::course::{Course, Exercise, Side};
use crate::error::Result;
use crate::{files, sandbox};

const AT_THE_ROOT: [&str; 10] = [
    ".cargo/config.toml",
    ".gitattributes",
    ".gitignore",
    "Cargo.lock",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "docs/.cargo/config.toml",
    "exercises/.cargo/config.toml",
    "rustfmt.toml",
    "xtask",
];

pub fn public(course: &Course, exercises: &[Exercise]) -> Result<Tree> {
    let root = &course.root;
    let mut tree = Tree::default();
    AT_THE_ROOT.iter().try_for_each(|path| tree.copy(root, path, |_| false))?;
    // The grader's own tests run on the full course.
    tree.copy(root, "grader", |name| name == "tests")?;
    for exercise in exercises {
        let folder = exercise.layout().folder(Side::Visible);
        // `src/` may hold the teacher's own answer, and so may a backup of it.
        tree.copy(root, &folder, |name| name == "src" || name.starts_with('.'))?;
        for (name, text) in &exercise.starter.0 {
            tree.add(&format!("{folder}/src/{name}"), text.as_str());
            tree.add(&format!("{folder}/.starter/{name}"), text.as_str());
        }
    }
    tree.add("Cargo.toml", manifest_without_solutions(course)?);
    let lock_file = lock_file_for(&tree)?;
    tree.add("Cargo.lock", lock_file);
    Ok(tree)
}

/// A glob of members that matches no folder would stop cargo.
fn manifest_without_solutions(course: &Course) -> Result<String> {
    let mut manifest: Table = files::read_toml(&course.root.join("Cargo.toml"))?;
    for key in ["members", "default-members"] {
        let members = manifest.get_mut("workspace").and_then(|workspace| workspace.get_mut(key));
        if let Some(Value::Array(members)) = members {
            members.retain(|member| !member.as_str().is_some_and(|m| m.starts_with("solutions")));
        }
    }
    Ok(manifest.to_string())
}

/// Has cargo drop the packages that are gone, and change nothing else.
fn lock_file_for(tree: &Tree) -> Result<String> {
    let folder = tempfile::tempdir()?;
    tree.write_folder(folder.path())?;
    let mut cargo = Command::new("cargo");
    cargo.args(["update", "--workspace"]).current_dir(&folder);
    sandbox::output_of(&mut cargo, "could not update the lock file")?;
    files::read_text(&folder.path().join("Cargo.lock"))
}
