//! Reading a zip or a tarball. Only the entries that are wanted are ever kept.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::fault::{self, Damage, Watched};
use super::names::Packing;
use crate::error::{Error, Result};

pub const MOST_ARCHIVE_BYTES: u64 = 2 << 30;
const MOST_ENTRIES: usize = 100_000;
/// The `tar` crate holds an entry's long name in memory, whatever its length.
const MOST_HEADER_BYTES: u64 = 1 << 20;

type Contents<'a> = &'a mut dyn FnMut(&mut dyn Write, u64) -> io::Result<u64>;
type Visit<'a> = &'a mut dyn FnMut(Entry<'_>) -> Result<()>;

/// A file in an archive.
pub struct Entry<'a> {
    /// Split at either kind of slash.
    pub path: &'a [&'a str],
    pub is_link: bool,
    contents: Contents<'a>,
}

impl Entry<'_> {
    /// Whether the path would lead out of a folder that it was unpacked in.
    pub fn climbs_out(&self) -> bool {
        self.path.contains(&"..")
    }

    /// Inflates at most `most` bytes, whatever size the archive claims.
    pub fn copy_to(&mut self, out: &mut dyn Write, most: u64) -> io::Result<u64> {
        (self.contents)(out, most)
    }
}

/// Calls `visit` for each file in the teacher's own archive at `path`.
pub fn read_archive(path: &Path, packing: Packing, visit: Visit<'_>) -> Result<Result<(), Damage>> {
    match fault::sort(File::open(path), path)? {
        Ok(file) => read(file, path, packing, &Cell::new(u64::MAX), visit),
        Err(damage) => Ok(Err(damage)),
    }
}

/// A tarball has to be inflated whole, which is taken from the bytes of the `budget`.
pub(super) fn read(
    file: File,
    path: &Path,
    packing: Packing,
    budget: &Cell<u64>,
    visit: Visit<'_>,
) -> Result<Result<(), Damage>> {
    let mut file = Watched { file, fault: None };
    let reader = BufReader::new(&mut file);
    let read = match packing {
        Packing::Zip => read_zip(reader, visit)?,
        Packing::Tar => read_tar(reader, budget, visit)?,
        Packing::TarGz => read_tar(MultiGzDecoder::new(reader), budget, visit)?,
    };
    file.fault.map_or(Ok(read), |fault| Err(Error::file(path, fault)))
}

fn read_zip(reader: BufReader<&mut Watched>, visit: Visit<'_>) -> Result<Result<(), Damage>> {
    let mut archive = match ZipArchive::new(reader) {
        Ok(archive) if archive.len() > MOST_ENTRIES => return Ok(Err(too_many_entries())),
        Ok(archive) => archive,
        Err(damage) => return Ok(Err(damage.into())),
    };
    for index in 0..archive.len() {
        let described = archive.by_index_data(index).and_then(|entry| {
            // Many tools write UTF-8 names and leave out the flag that says so.
            let name = match str::from_utf8(entry.name_raw()) {
                Ok(name) => name.to_owned(),
                Err(_) => entry.name()?.into_owned(),
            };
            Ok((name, entry.is_symlink()))
        });
        let (name, is_link) = match described {
            Ok(description) => description,
            Err(damage) => return Ok(Err(damage.into())),
        };
        let contents: Contents<'_> =
            &mut |out, most| io::copy(&mut archive.by_index(index)?.take(most), out);
        visit_file(&name, is_link, contents, visit)?;
    }
    Ok(Ok(()))
}

fn read_tar(reader: impl Read, budget: &Cell<u64>, visit: Visit<'_>) -> Result<Result<(), Damage>> {
    let allowance = Cell::new(MOST_HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed { reader, rations: [budget, &allowance] });
    let entries = match archive.entries() {
        Ok(entries) => entries,
        Err(damage) => return Ok(Err(damage)),
    };
    for (index, entry) in entries.enumerate() {
        let mut entry = match entry {
            Ok(_) if index >= MOST_ENTRIES => return Ok(Err(too_many_entries())),
            Ok(entry) => entry,
            Err(damage) => return Ok(Err(damage)),
        };
        allowance.set(entry.size());
        let kind = entry.header().entry_type();
        if !kind.is_dir() && !kind.is_pax_global_extensions() {
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let contents: Contents<'_> = &mut |out, most| {
                let expected = entry.size().min(most);
                let copied = io::copy(&mut entry.by_ref().take(most), out)?;
                if copied < expected {
                    Err(io::ErrorKind::UnexpectedEof.into())
                } else {
                    Ok(copied)
                }
            };
            visit_file(&name, !kind.is_file(), contents, visit)?;
        }
        // What is left of this entry is passed over on the way to the next.
        allowance.set(allowance.get().saturating_add(MOST_HEADER_BYTES));
    }
    Ok(Ok(()))
}

fn visit_file(name: &str, is_link: bool, contents: Contents<'_>, visit: Visit<'_>) -> Result<()> {
    let path: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if name.ends_with(['/', '\\']) || path.is_empty() {
        return Ok(());
    }
    visit(Entry { path: &path, is_link, contents })
}

fn too_many_entries() -> Damage {
    Damage::other(format!("it has more than the limit of {MOST_ENTRIES} files and folders"))
}

pub(super) fn too_large() -> Damage {
    Damage::other("it unpacks to more than the limit")
}

/// Fails once it has read more bytes than either ration has.
struct Rationed<'a, R> {
    reader: R,
    rations: [&'a Cell<u64>; 2],
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        for ration in self.rations {
            ration.set(ration.get().checked_sub(length as u64).ok_or_else(too_large)?);
        }
        Ok(length)
    }
}
