//! Reading a folder, without following a link or opening a special file.

use std::fs::{File, FileType};
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::collect::{Collector, MOST_DEPTH};
use super::fault;
use crate::error::Result;
use crate::files::relative;

/// In one folder, or in all of one `src/`.
const MOST_TOGETHER: usize = 5_000;

/// What is in `folder`, in order and to `depth` levels, or what is wrong with it.
pub fn list(folder: &Path, depth: usize) -> Result<Result<Vec<(PathBuf, FileType)>, String>> {
    let mut entries = Vec::new();
    let (mut files, mut folders) = (0, 0);
    for entry in WalkDir::new(folder).min_depth(1).max_depth(depth) {
        let entry = entry.map_err(|error| {
            error.into_io_error().unwrap_or_else(|| io::ErrorKind::InvalidData.into())
        });
        let Ok(entry) = fault::sort(entry, folder)? else {
            return Ok(Err("could not be read".into()));
        };
        let kind = entry.file_type();
        let (count, what) =
            if kind.is_dir() { (&mut folders, "folders") } else { (&mut files, "files") };
        *count += 1;
        if *count > MOST_TOGETHER {
            return Ok(Err(format!("has more than the limit of {MOST_TOGETHER} {what}")));
        }
        entries.push((entry.into_path(), kind));
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Ok(entries))
}

/// Offers everything in one exercise's `src/`.
pub fn take_answer(root: &Path, src: &Path, collector: &mut Collector<'_, '_>) -> Result<()> {
    let Some(kind) = fault::kind_at(src)? else { return Ok(()) };
    let path = relative(src, root);
    offer(src, &parts(&path), kind, collector)?;
    if !kind.is_dir() {
        return Ok(());
    }
    match list(src, MOST_DEPTH + 1)? {
        Ok(entries) => {
            for (file, kind) in entries {
                offer(&file, &parts(&relative(&file, root)), kind, collector)?;
            }
        }
        Err(why) => collector.refuse(&parts(&path), format!("`src/` {why}.")),
    }
    Ok(())
}

pub fn parts(path: &str) -> Vec<&str> {
    path.split('/').collect()
}

pub fn offer(
    file: &Path,
    path: &[&str],
    kind: FileType,
    collector: &mut Collector<'_, '_>,
) -> Result<()> {
    if kind.is_file() {
        return collector.offer(path, |most| fault::sort(read(file, most), file));
    } else if kind.is_dir() {
        collector.check_depth(path);
    } else {
        collector.pass_over(path);
    }
    Ok(())
}

fn read(file: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
