//! Writing out those files of a commit that may hold work.

use std::io;
use std::path::{Path, PathBuf};

use super::git::Mirror;
use crate::class::bulk::bytes_worth_unpacking;
use crate::course::Layout;
use crate::error::Result;
use crate::fault::Fault;
use crate::submission::{self, Catalogue, Entry, Packing, fault, is_skipped, may_hold_work};

/// Gives the paths of those that could not be written, such as links.
pub fn unpack(
    mirror: &Mirror<'_>,
    commit: &str,
    catalogue: &Catalogue<'_>,
    folder: &Path,
) -> Result<Vec<String>> {
    let tar = tempfile::NamedTempFile::new()?;
    mirror.archive(commit, tar.path())?;
    let mut left_out = Vec::new();
    let read = submission::read_archive(tar.path(), Packing::Tar, &mut |mut entry| {
        let name = entry.path[entry.path.len() - 1];
        let is_litter = entry.path.iter().any(|part| is_skipped(part))
            || Layout::TOOLS.contains(&entry.path[0]);
        let is_an_answers_folder = entry.is_link
            && catalogue.exercises.iter().any(|exercise| {
                Path::new(&exercise.answer_folder()).starts_with(entry.path.join("/"))
            });
        let is_wanted = !is_litter && (may_hold_work(name) || is_an_answers_folder);
        if is_wanted && fault::sort(write(&mut entry, folder), folder)?.is_err() {
            left_out.push(entry.path.join("/"));
        }
        Ok(())
    })?;
    read.map_err(|damage| Fault::tool(format!("its files could not be read: {damage}"), ""))?;
    Ok(left_out)
}

/// No part of the path starts with a dot, so none climbs out.
fn write(entry: &mut Entry<'_>, folder: &Path) -> io::Result<()> {
    if entry.is_link || entry.path.iter().any(|part| part.contains(':')) {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let path = folder.join(PathBuf::from_iter(entry.path));
    std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
    let most = bytes_worth_unpacking(entry.path[entry.path.len() - 1]);
    entry.copy_to(&mut std::fs::File::create_new(path)?, most).map(drop)
}
