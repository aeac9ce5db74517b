//! Searching a zip. Only the entries that are wanted are ever inflated.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use zip::ZipArchive;

use super::collect::Collector;
use super::fault::{self, Damage, Watched};
use crate::error::{Error, Result};

pub const MOST_ZIP_BYTES: u64 = 2 << 30;
const MOST_ENTRIES: usize = 100_000;

type Archive<'file> = ZipArchive<BufReader<&'file mut Watched>>;

/// A file in a zip.
pub struct Entry<'a, 'file> {
    /// Split at either kind of slash.
    pub path: &'a [&'a str],
    pub is_link: bool,
    archive: &'a mut Archive<'file>,
    index: usize,
}

impl Entry<'_, '_> {
    /// Whether the path would lead out of a folder that it was unpacked in.
    pub fn climbs_out(&self) -> bool {
        self.path.contains(&"..")
    }

    /// Inflates at most `most` bytes, whatever size the zip claims.
    pub fn copy_to(&mut self, out: &mut dyn io::Write, most: u64) -> io::Result<u64> {
        io::copy(&mut self.archive.by_index(self.index)?.take(most), out)
    }
}

/// Calls `visit` for each file in the zip at `path`.
pub fn read_zip(
    path: &Path,
    visit: &mut dyn FnMut(Entry<'_, '_>) -> Result<()>,
) -> Result<Result<(), Damage>> {
    let file = match fault::sort(File::open(path), path)? {
        Ok(file) => file,
        Err(damage) => return Ok(Err(damage)),
    };
    let mut file = Watched { file, fault: None };
    let read = match ZipArchive::new(BufReader::new(&mut file)) {
        Ok(mut archive) => visit_each(&mut archive, visit)?,
        Err(damage) => Err(damage.into()),
    };
    file.fault.map_or(Ok(read), |fault| Err(Error::file(path, fault)))
}

fn visit_each(
    archive: &mut Archive<'_>,
    visit: &mut dyn FnMut(Entry<'_, '_>) -> Result<()>,
) -> Result<Result<(), Damage>> {
    if archive.len() > MOST_ENTRIES {
        let limit = format!("the limit of {MOST_ENTRIES} files and folders");
        return Ok(Err(Damage::other(format!("it has more than {limit}"))));
    }
    for index in 0..archive.len() {
        let (name, is_link) = match describe(archive, index) {
            Ok(description) => description,
            Err(damage) => return Ok(Err(damage)),
        };
        let path: Vec<_> = name.split(['/', '\\']).filter(|p| !matches!(*p, "" | ".")).collect();
        if !name.ends_with(['/', '\\']) && !path.is_empty() {
            visit(Entry { path: &path, is_link, archive, index })?;
        }
    }
    Ok(Ok(()))
}

/// An entry's name, and whether it is a link.
fn describe(archive: &mut Archive<'_>, index: usize) -> Result<(String, bool), Damage> {
    let entry = archive.by_index_data(index)?;
    // Many tools write UTF-8 names and leave out the flag that says so.
    let name = match str::from_utf8(entry.name_raw()) {
        Ok(name) => name.to_owned(),
        Err(_) => entry.name()?.into_owned(),
    };
    Ok((name, entry.is_symlink()))
}

/// `place` is the zip's own path in the submission, if it is not the submission itself.
pub(super) fn search(zip: &Path, place: &[&str], collector: &mut Collector<'_>) -> Result<()> {
    let name = zip.file_name().unwrap_or_default().to_string_lossy();
    if fault::sort(zip.metadata(), zip)?.is_ok_and(|file| file.len() > MOST_ZIP_BYTES) {
        let most = MOST_ZIP_BYTES >> 30;
        collector.note_damage(format!("`{name}` is larger than the limit of {most} GiB."));
        return Ok(());
    }
    let mut climbs_out = false;
    let read = read_zip(zip, &mut |mut entry| {
        let path = [place, entry.path].concat();
        if entry.climbs_out() {
            climbs_out = true;
        } else if entry.is_link {
            collector.pass_over(&path);
        } else {
            collector.offer(&path, |most| {
                let mut bytes = Vec::new();
                Ok(entry.copy_to(&mut bytes, most).map(|_| bytes))
            })?;
        }
        Ok(())
    })?;
    if climbs_out {
        collector.note(format!("`{name}` has a path that climbs out of it, which was not read."));
    }
    if let Err(damage) = read {
        collector.note_damage(format!("`{name}` could not be read as a zip: {damage}."));
    }
    Ok(())
}
