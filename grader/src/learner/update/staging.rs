//! Writing out an update beside the course. The course itself is not touched.

use std::io::Write as _;
use std::path::Path;

use fs_err as fs;
use toml::toml;

use super::journal::{self, Journal};
use super::plan::{NewFile, Plan};
use crate::error::Result;
use crate::files;
use crate::workspace::{CARGO_CONFIG, MANIFEST};

pub fn stage(plan: &Plan, summary: &str, root: &Path, journal: &Journal) -> Result<()> {
    files::clear(&root.join(journal::FOLDER))?;
    let config = files::if_present(fs::read(root.join(CARGO_CONFIG)))?;
    // The journal swaps this file by itself, before and after all the others.
    let is_swapped = |path: &str| config.is_some() && path == CARGO_CONFIG;
    if let Some(before) = &config {
        let after = plan.new_files.get(CARGO_CONFIG).map_or(before, |file| &file.contents);
        write_durably(&journal.file(journal::CONFIG_BEFORE), before)?;
        write_durably(&journal.file(journal::CONFIG_AFTER), after)?;
        stage_stand_in(journal)?;
    }

    let mut renames = String::new();
    let mut rename = |from: &str, to: &str| renames.extend([from, "\0", to, "\0"]);
    let backup_of = |path: &str| format!("{}/{path}", plan.backup);
    for path in &plan.in_the_way {
        rename(path, &backup_of(path));
    }
    for (from, to) in plan.renamed.iter().flat_map(|renamed| renamed.paths()) {
        rename(&from, &to);
    }
    for path in plan.withdrawn.iter().chain(&plan.replaced) {
        match &config {
            Some(before) if is_swapped(path) => {
                let copy = format!("{}/replaced-config.toml", journal::FOLDER);
                write_durably(&root.join(&copy), before)?;
                rename(&copy, &backup_of(path));
            }
            _ => rename(path, &backup_of(path)),
        }
    }
    for (path, NewFile { contents, permissions }) in &plan.new_files {
        if !is_swapped(path) {
            let staged = format!("{}/new/{path}", journal::FOLDER);
            // Not `copy`, which may keep a time so old that cargo would not rebuild.
            write_durably(&root.join(&staged), contents)?;
            if let Some(permissions) = permissions {
                fs::set_permissions(root.join(&staged), permissions.clone())?;
            }
            rename(&staged, path);
        }
    }

    write_durably(&journal.file(journal::SUMMARY), summary)?;
    let draft = journal.file(journal::RENAMES).with_extension("draft");
    write_durably(&draft, renames)?;
    Ok(fs::rename(draft, journal.file(journal::RENAMES))?)
}

/// The program that finishes the update, and the aliases that lead to it.
fn stage_stand_in(journal: &Journal) -> Result<()> {
    let manifest = toml! {
        workspace = {}
        package = { name = "finish-update", edition = "2024" }
        bin = [{ name = "finish-update", path = "main.rs" }]
    };
    let manifest_path = journal.file(MANIFEST).to_string_lossy().into_owned();
    // Folders below the root give `xtask` as a string, and cargo would not merge a list with it.
    let config = toml! {
        [alias]
        xtask = "finish-update"
        xtask-in-workspace = "finish-update"
        finish-update = ["run", "--quiet", "--manifest-path", manifest_path, "--"]
    };
    let main = include_str!("../../../templates/finish_update/main.rs");
    write_durably(&journal.file("main.rs"), main)?;
    write_durably(&journal.file("journal.rs"), include_str!("journal.rs"))?;
    write_durably(&journal.file(MANIFEST), manifest.to_string())?;
    write_durably(&journal.file(journal::CONFIG_MEANWHILE), config.to_string())
}

/// After a power cut, a rename may be on the disk while the file's contents are not.
fn write_durably(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    files::create_parent(path)?;
    let mut file = fs::File::create(path)?;
    file.write_all(contents.as_ref())?;
    Ok(file.sync_all()?)
}
