//! Searching a folder, without following a link or opening a special file.

use std::collections::VecDeque;
use std::fs::{File, FileType};
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::collect::{Collector, MOST_DEPTH};
use super::names::{Packing, STORED_ANSWERS, is_skipped};
use super::packed::{Archive, Unpacker};
use super::{Upload, fault};
use crate::error::Result;
use crate::files::relative;

const MOST_ENTRIES: usize = 50_000;
/// In one folder, or in all of one `src/`.
const MOST_TOGETHER: usize = 5_000;

/// Searches each upload: a folder, an archive or a loose file.
pub fn search(uploads: &[Upload], collector: &mut Collector<'_, '_>) -> Result<()> {
    let unpacker = Unpacker::new();
    for Upload { path, name } in uploads {
        collector.next_upload(name);
        let kind = fs_err::symlink_metadata(path)?.file_type();
        if kind.is_dir() {
            search_folder(path, &unpacker, collector)?;
        } else if !kind.is_file() {
            let problem = format!("`{name}` is a link or a special file, so it was not read.");
            collector.note_damage(problem);
        } else if let Some(packing) = Packing::of(name) {
            let place = if uploads.len() > 1 { vec![name.as_str()] } else { Vec::new() };
            unpacker.search(Archive { file: path, name, place: &place, packing }, collector)?;
        } else {
            offer(path, &[name], kind, collector)?;
        }
    }
    Ok(())
}

/// Level by level, so that no heap of junk further down can hide an answer.
fn search_folder(
    root: &Path,
    unpacker: &Unpacker,
    collector: &mut Collector<'_, '_>,
) -> Result<()> {
    let mut folders = VecDeque::from([root.to_owned()]);
    let mut entries_seen = 0;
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
            let name = path[path.len() - 1];
            if is_skipped(name) {
                continue;
            }
            let is_an_exercise = path.len() == 1 && collector.catalogue.called(name).is_some();
            if kind.is_dir() && is_an_exercise && is_a_stored_answer(&file)? {
                collector.expect_no_src_in(name);
            }
            if collector.is_answer_folder(&path) {
                take_answer(root, &file, collector)?;
            } else if kind.is_dir() {
                folders.push_back(file);
            } else if let Some(packing) = Packing::of(name).filter(|_| kind.is_file()) {
                unpacker.search(Archive { file: &file, name, place: &path, packing }, collector)?;
            } else {
                offer(&file, &path, kind, collector)?;
            }
        }
    }
    Ok(())
}

/// The results of a class keep an answer as `answers/STUDENT/EXERCISE/lib.rs`.
fn is_a_stored_answer(folder: &Path) -> Result<bool> {
    let is_stored = folder.ancestors().nth(2).is_some_and(|above| above.ends_with(STORED_ANSWERS));
    Ok(is_stored && fault::kind_at(&folder.join("lib.rs"))?.is_some())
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

fn parts(path: &str) -> Vec<&str> {
    path.split('/').collect()
}

fn offer(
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
