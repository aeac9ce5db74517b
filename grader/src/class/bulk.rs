//! Unpacking a platform's bulk download, so that it can be read as a folder.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::error::{Error, Result};
use crate::submission::{self, Entry, MOST_ARCHIVE_BYTES, MOST_FILE_BYTES, Packing, fault};
use crate::{files, sandbox};

/// How the name of each run's temporary folder starts.
const PREFIX: &str = "wakelab-bulk-";
/// In that folder: the file that its run keeps locked, and the download's files.
const LOCK: &str = "in-use.lock";
const FILES: &str = "unpacked";

pub struct Unpacked {
    folder: PathBuf,
    _lock: fs::File,
    /// Each with the path that it concerns.
    pub problems: Vec<(PathBuf, String)>,
}

impl Unpacked {
    fn empty() -> Result<Self> {
        // Until it is locked, another run can take the folder for a leftover.
        loop {
            let folder = tempfile::Builder::new().prefix(PREFIX).tempdir()?;
            let locked = sandbox::keep_private(folder.path()).and_then(|()| {
                let lock = fs::File::from(fs_err::File::create(folder.path().join(LOCK))?);
                lock.lock()?;
                fs_err::create_dir(folder.path().join(FILES))?;
                Ok(lock)
            });
            if let Some(lock) = files::if_present(locked)? {
                return Ok(Self { folder: folder.keep(), _lock: lock, problems: Vec::new() });
            }
        }
    }

    pub fn files(&self) -> PathBuf {
        self.folder.join(FILES)
    }
}

impl Drop for Unpacked {
    fn drop(&mut self) {
        // What stays is a leftover for the next run.
        let _ = remove(&self.folder);
    }
}

/// Removes what killed runs unpacked. No grade depends on this, so it gives up quietly.
pub fn remove_leftovers() {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if !is_folder || !entry.file_name().to_string_lossy().starts_with(PREFIX) {
            continue;
        }
        let _ = remove_if_unused(&entry.path());
    }
}

fn remove_if_unused(folder: &Path) -> Result<()> {
    if !files::is_file(&folder.join(LOCK))? {
        // This succeeds only if a run was killed before it put anything there.
        return Ok(fs::remove_dir(folder)?);
    }
    let lock = fs::File::open(folder.join(LOCK))?;
    if lock.try_lock().is_ok() { remove(folder) } else { Ok(()) }
}

/// The lock goes last, so that a run which is killed here still leaves a leftover.
fn remove(folder: &Path) -> Result<()> {
    files::remove(&folder.join(FILES))?;
    files::remove(folder)
}

/// Only archives and Rust files are inflated. Any other file is left empty: its
/// name still says who sent something.
pub fn unpack(zip: &Path) -> Result<Unpacked> {
    let mut bulk = Unpacked::empty()?;
    let folder = bulk.files();
    let packing = Packing::of(&zip.to_string_lossy()).unwrap_or(Packing::Zip);
    let read = submission::read_archive(zip, packing, &mut |mut entry| {
        let name = entry.path.join("/");
        let safe = entry.path.iter().take_while(|part| **part != ".." && !part.contains(':'));
        let mut path = folder.join(PathBuf::from_iter(safe.clone()));
        let unsafe_path = safe.count() < entry.path.len();
        let unpacked = if unsafe_path {
            // It gets a row of its own if it is in nobody's folder.
            if path == folder {
                path.push(name.replace(['/', ':'], "_").trim_start_matches(['.', '_']));
            }
            create_folder(&path).and(Err(io::ErrorKind::InvalidFilename.into()))
        } else if entry.path.iter().skip(1).any(|part| submission::is_skipped(part)) {
            create_folder(&folder.join(entry.path[0]))
        } else {
            inflate(&mut entry, &path)
        };
        if let Err(error) = fault::sort(unpacked, &folder)? {
            // Not the system's whole message, which names a temporary folder.
            let cause =
                if unsafe_path { "its path is not safe".into() } else { error.kind().to_string() };
            bulk.problems.push((path, format!("`{name}` was not read: {cause}.")));
        }
        Ok(())
    })?;
    read.map_err(|error| Error::file(zip, format!("this cannot be read as an archive: {error}")))?;
    Ok(bulk)
}

fn inflate(entry: &mut Entry<'_>, path: &Path) -> io::Result<()> {
    create_folder(path.parent().unwrap_or(path))?;
    if entry.is_link {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let most = bytes_worth_unpacking(&path.to_string_lossy());
    entry.copy_to(&mut fs::File::create_new(path)?, most).map(drop)
}

/// One byte past a limit is enough for the answer to be refused.
pub fn bytes_worth_unpacking(name: &str) -> u64 {
    match Packing::of(name) {
        Some(_) => MOST_ARCHIVE_BYTES + 1,
        None if submission::holds_rust(name) => MOST_FILE_BYTES + 1,
        None => 0,
    }
}

/// `create_dir_all` alone says `AlreadyExists` when it fails to look at a folder, and that would
/// pass for a clash of names in the zip.
fn create_folder(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Ok(()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => fs::create_dir_all(path),
    }
}
