//! Searching a folder, without following a link or opening a special file.

use std::collections::VecDeque;
use std::fs::{File, FileType};
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::collect::{Collector, MOST_DEPTH};
use super::names::{STORED_ANSWERS, is_skipped, is_zip};
use super::{archive, fault};
use crate::error::Result;
use crate::files::relative;

const MOST_ENTRIES: usize = 50_000;
/// In one folder, or in all of one `src/`.
const MOST_TOGETHER: usize = 5_000;
const MOST_ZIPS: usize = 32;

/// Searches one upload: a folder, a zip or a loose file.
pub fn search(upload: &Path, collector: &mut Collector<'_>) -> Result<()> {
    collector.next_upload();
    let name = upload.file_name().unwrap_or_default().to_string_lossy();
    let kind = fs_err::symlink_metadata(upload)?.file_type();
    if kind.is_dir() {
        search_folder(upload, collector)?;
    } else if !kind.is_file() {
        collector.note_damage(format!("`{name}` is a link or a special file, so it was not read."));
    } else if is_zip(upload) {
        archive::search(upload, &[], collector)?;
    } else if name.ends_with(".rs") {
        // A platform puts its own prefix on a file that was uploaded alone.
        offer(upload, &["lib.rs"], kind, collector)?;
    }
    Ok(())
}

/// Level by level, so that no heap of junk further down can hide an answer.
fn search_folder(root: &Path, collector: &mut Collector<'_>) -> Result<()> {
    let mut folders = VecDeque::from([root.to_owned()]);
    let (mut entries_seen, mut zips_seen) = (0, 0);
    while let Some(folder) = folders.pop_front() {
        if entries_seen > MOST_ENTRIES {
            let limit = format!("the limit of {MOST_ENTRIES} files and folders");
            collector.note_damage(format!("It has more than {limit}."));
            break;
        }
        let entries = list(&folder, 1)?.unwrap_or_else(|why| {
            collector.note_damage(format!("`./{}` {why}.", relative(&folder, root)));
            Vec::new()
        });
        entries_seen += entries.len();
        for (file, kind) in entries {
            let path = relative(&file, root);
            let path = parts(&path);
            if is_skipped(path[path.len() - 1]) {
                continue;
            }
            if kind.is_dir()
                && collector.is_top_exercise_folder(&path)
                && holds_an_answer_without_src(&file)?
            {
                collector.expect_no_src_in(path[0]);
            }
            if collector.is_answer_folder(&path) {
                take_answer(root, &file, collector)?;
            } else if kind.is_dir() {
                folders.push_back(file);
            } else if !kind.is_file() || !is_zip(&file) {
                offer(&file, &path, kind, collector)?;
            } else if zips_seen < MOST_ZIPS {
                zips_seen += 1;
                archive::search(&file, &path, collector)?;
            } else {
                collector.note_damage(format!("It has more than the limit of {MOST_ZIPS} zips."));
            }
        }
    }
    Ok(())
}

/// The results of a class keep an answer as `answers/STUDENT/EXERCISE/lib.rs`. Anywhere else,
/// a `src/lib.rs` beside it comes first.
fn holds_an_answer_without_src(folder: &Path) -> Result<bool> {
    let has = |name| fault::kind_at(&folder.join(name)).map(|kind| kind.is_some());
    let is_stored = folder.ancestors().nth(2).is_some_and(|above| above.ends_with(STORED_ANSWERS));
    let has_src = fault::kind_at(&folder.join("src"))?.is_some_and(|kind| kind.is_dir());
    Ok(has("lib.rs")? && (is_stored || !(has_src && has("src/lib.rs")?)))
}

/// What is in `folder`, in order and to `depth` levels, or what is wrong with it.
fn list(folder: &Path, depth: usize) -> Result<Result<Vec<(PathBuf, FileType)>, String>> {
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
pub fn take_answer(root: &Path, src: &Path, collector: &mut Collector<'_>) -> Result<()> {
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

fn parts(path: &str) -> Vec<&str> {
    path.split('/').collect()
}

fn offer(file: &Path, path: &[&str], kind: FileType, collector: &mut Collector<'_>) -> Result<()> {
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
