//! Unpacking a platform's bulk download, so that it can be read as a folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::error::{Error, Result};
use crate::submission::{self, Entry, MOST_FILE_BYTES, MOST_ZIP_BYTES, fault};

pub struct Unpacked {
    pub folder: TempDir,
    /// Each with the path that it concerns.
    pub problems: Vec<(PathBuf, String)>,
}

/// Only zips and Rust files are inflated. Any other file is left empty: its
/// name still says who sent something.
pub fn unpack(zip: &Path) -> Result<Unpacked> {
    let folder = tempfile::tempdir()?;
    let mut problems = Vec::new();
    let read = submission::read_zip(zip, &mut |mut entry| {
        let name = entry.path.join("/");
        let safe = entry.path.iter().take_while(|part| **part != ".." && !part.contains(':'));
        let mut path = folder.path().join(PathBuf::from_iter(safe.clone()));
        let unsafe_path = safe.count() < entry.path.len();
        let unpacked = if unsafe_path {
            // It gets a row of its own if it is in nobody's folder.
            if path == folder.path() {
                path.push(name.replace(['/', ':'], "_").trim_start_matches(['.', '_']));
            }
            fs::create_dir_all(&path).and(Err(io::ErrorKind::InvalidFilename.into()))
        } else if entry.path.iter().skip(1).any(|part| submission::is_skipped(part)) {
            fs::create_dir_all(folder.path().join(entry.path[0]))
        } else {
            inflate(&mut entry, &path)
        };
        if let Err(error) = fault::sort(unpacked, folder.path())? {
            // Not the system's whole message, which names a temporary folder.
            let cause =
                if unsafe_path { "its path is not safe".into() } else { error.kind().to_string() };
            problems.push((path, format!("`{name}` was not read: {cause}.")));
        }
        Ok(())
    })?;
    read.map_err(|error| Error::file(zip, format!("this cannot be read as a zip: {error}")))?;
    Ok(Unpacked { folder, problems })
}

fn inflate(entry: &mut Entry<'_, '_>, path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    if entry.is_link {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let is_rust = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rs"));
    // One byte past a limit is enough for the answer to be refused.
    let most = match (submission::is_zip(path), is_rust) {
        (true, _) => MOST_ZIP_BYTES + 1,
        (_, true) => MOST_FILE_BYTES + 1,
        _ => 0,
    };
    entry.copy_to(&mut fs::File::create_new(path)?, most).map(drop)
}
