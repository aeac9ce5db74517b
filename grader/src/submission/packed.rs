//! Searching the archives of one submission, and the archives inside those.

use std::cell::Cell;
use std::env;
use std::fs::File;
use std::io::{self, Seek as _};
use std::path::Path;

use super::archive::{self, Entry, MOST_ARCHIVE_BYTES};
use super::collect::Collector;
use super::fault::{self, Damage};
use super::names::{Packing, is_skipped};
use crate::error::Result;

const MOST_ARCHIVES: usize = 32;
const MOST_NESTED: usize = 4;
/// Of tarballs, and of archives inside others.
const MOST_UNPACKED_BYTES: u64 = 1 << 30;

/// What is left of one submission's limits.
pub struct Unpacker {
    archives: Cell<usize>,
    bytes: Cell<u64>,
}

/// One archive of a submission.
#[derive(Clone, Copy)]
pub struct Archive<'a> {
    /// The file that it is, or is inside.
    pub file: &'a Path,
    pub name: &'a str,
    /// What the paths of its entries start with. Nothing if it is the whole submission.
    pub place: &'a [&'a str],
    pub packing: Packing,
}

impl Unpacker {
    pub fn new() -> Self {
        Self { archives: Cell::new(MOST_ARCHIVES), bytes: Cell::new(MOST_UNPACKED_BYTES) }
    }

    pub fn search(&self, archive: Archive<'_>, collector: &mut Collector<'_, '_>) -> Result<()> {
        let opened = File::open(archive.file).and_then(|file| Ok((file.metadata()?.len(), file)));
        let file = match fault::sort(opened, archive.file)? {
            Ok((size, _)) if size > MOST_ARCHIVE_BYTES => {
                let (name, most) = (archive.name, MOST_ARCHIVE_BYTES >> 30);
                collector.note_damage(format!("`{name}` is larger than the limit of {most} GiB."));
                return Ok(());
            }
            opened => opened.map(|(_, file)| file),
        };
        self.search_file(file, archive, 1, collector)
    }

    fn search_file(
        &self,
        file: Result<File, Damage>,
        archive: Archive<'_>,
        depth: usize,
        collector: &mut Collector<'_, '_>,
    ) -> Result<()> {
        let Some(left) = self.archives.get().checked_sub(1) else {
            collector
                .note_damage(format!("It has more than the limit of {MOST_ARCHIVES} archives."));
            return Ok(());
        };
        self.archives.set(left);
        let Archive { name, packing, .. } = archive;
        let met_before = collector.files_met;
        let read = match file {
            Ok(file) => archive::read(file, archive.file, packing, &self.bytes, &mut |entry| {
                self.visit(entry, archive, depth, collector)
            })?,
            Err(damage) => Err(damage),
        };
        if let Err(damage) = read {
            let kind = if packing == Packing::Zip { "a zip" } else { "a tarball" };
            collector.note_damage(format!("`{name}` could not be read as {kind}: {damage}."));
        } else if collector.files_met == met_before {
            collector.found.unread.push(name.to_owned());
        }
        Ok(())
    }

    fn visit(
        &self,
        mut entry: Entry<'_>,
        outer: Archive<'_>,
        depth: usize,
        collector: &mut Collector<'_, '_>,
    ) -> Result<()> {
        let path = [outer.place, entry.path].concat();
        let name = path[path.len() - 1];
        let is_litter = entry.path.iter().any(|part| is_skipped(part));
        if entry.climbs_out() {
            let name = outer.name;
            collector
                .note(format!("`{name}` has a path that climbs out of it, which was not read."));
        } else if entry.is_link {
            collector.pass_over(&path);
        } else if let Some(packing) =
            Packing::of(name).filter(|_| depth < MOST_NESTED && !is_litter)
        {
            collector.files_met += 1;
            let inner = Archive { name, place: &path, packing, ..outer };
            // It has no name, so nobody else can open it, and no kill leaves it behind.
            let copy = self.copy_out(&mut entry, tempfile::tempfile()?);
            self.search_file(fault::sort(copy, &env::temp_dir())?, inner, depth + 1, collector)?;
        } else {
            collector.offer(&path, |most| {
                let mut bytes = Vec::new();
                Ok(entry.copy_to(&mut bytes, most).map(|_| bytes))
            })?;
        }
        Ok(())
    }

    fn copy_out(&self, entry: &mut Entry<'_>, mut file: File) -> io::Result<File> {
        let most = self.bytes.get();
        let size = entry.copy_to(&mut file, most + 1)?;
        self.bytes.set(self.bytes.get().saturating_sub(size));
        if size > most {
            return Err(archive::too_large());
        }
        file.rewind()?;
        Ok(file)
    }
}
