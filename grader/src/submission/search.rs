//! Searching a submission's uploads for answers, however they are nested.

use std::collections::VecDeque;
use std::path::Path;

use super::collect::Collector;
use super::folder::{list, offer, parts, take_answer};
use super::names::{Packing, STORED_ANSWERS, is_skipped};
use super::packed::{Archive, Unpacker};
use super::{Catalogue, Submission, Upload, fault, sorting};
use crate::error::Result;
use crate::files::relative;

const MOST_ENTRIES: usize = 50_000;

impl<'a> Submission<'a> {
    pub fn take(uploads: &[Upload], catalogue: &Catalogue<'a>) -> Result<Self> {
        let mut collector = Collector::new(catalogue);
        search(uploads, &mut collector)?;
        sorting::sort(collector.found, catalogue)
    }
}

/// Searches each upload: a folder, an archive or a loose file.
fn search(uploads: &[Upload], collector: &mut Collector<'_, '_>) -> Result<()> {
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
