//! Reading and writing files and small trees of them.

use std::collections::BTreeMap;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use fs_err as fs;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::error::{Error, Result};

/// Text files by their relative path, written with `/` on every system.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sources(pub BTreeMap<String, String>);

impl Sources {
    /// The Rust files under one of the course's own folders.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut sources = Self::default();
        for entry in WalkDir::new(folder).follow_links(true) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                sources.0.insert(relative(&path, folder), read_text(&path)?);
            }
        }
        Ok(sources)
    }

    /// Like [`Self::read`], and with no files if there is no such folder.
    pub fn read_if_any(folder: &Path) -> Result<Self> {
        if is_folder(folder)? { Self::read(folder) } else { Ok(Self::default()) }
    }

    /// An answer of one file.
    pub fn of_lib(text: String) -> Self {
        Self([("lib.rs".to_owned(), text)].into())
    }

    pub fn write_to(&self, folder: &Path) -> Result<()> {
        self.0.iter().try_for_each(|(name, text)| write(&folder.join(name), text))
    }
}

/// `path` from `base` on, with `/` between its parts.
pub fn relative(path: &Path, base: &Path) -> String {
    let parts = path.strip_prefix(base).unwrap_or(path).iter();
    parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The rest of `path`, if it lies in `folder`. Both are written with `/`.
pub fn inside<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

/// `folder/path` with no `.` or `..` in it. Nothing if it leaves the root that `folder` is from.
pub fn joined(folder: &str, path: &str) -> Option<String> {
    if Path::new(path).has_root() {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// `path` with its links resolved, in a form that compilers and editors accept.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).map_err(|error| Error::file(path, error))
}

/// Unlike [`Path::is_file`], this never takes a failure to look for a "no".
pub fn is_file(path: &Path) -> Result<bool> {
    Ok(if_present(fs::metadata(path))?.is_some_and(|metadata| metadata.is_file()))
}

/// Like [`is_file`].
pub fn is_folder(path: &Path) -> Result<bool> {
    Ok(if_present(fs::metadata(path))?.is_some_and(|metadata| metadata.is_dir()))
}

/// Like [`is_file`]. A link exists even if it leads nowhere.
pub fn exists(path: &Path) -> Result<bool> {
    Ok(if_present(fs::symlink_metadata(path))?.is_some())
}

/// Tells a path that leads to nothing from one that could not be read.
pub fn if_present<T>(result: io::Result<T>) -> Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        result => Ok(Some(result?)),
    }
}

/// Text as an editor may have saved it, without its BOM and with LF line ends.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() }
}

/// Cuts the middle out of text that is longer than `most` bytes.
pub fn shorten(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let boundary = |near| (0..=near).rfind(|&index| text.is_char_boundary(index)).unwrap_or(0);
    let (head, tail) = (boundary(most / 2), boundary(text.len() - most / 2));
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&fs::read(path)?))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path)?).map_err(|error| Error::file(path, error))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).map_err(|error| Error::file(path, error))
}

/// The files under `folder`, in order, leaving out whatever `skip` names by its
/// path from there.
pub fn list(folder: &Path, skip: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let mut names = Vec::new();
    for entry in entries.filter_entry(|entry| !skip(&relative(entry.path(), folder))) {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            names.push(relative(entry.path(), folder));
        }
    }
    Ok(names)
}

pub fn is_absent_or_empty(folder: &Path) -> bool {
    !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    create_parent(path)?;
    Ok(fs::write(path, contents)?)
}

/// Writes a file so that a reader, or a crash, finds either all or none of it.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    // Opened as any other file is, so that it does not end up private.
    let mut file = tempfile::Builder::new().make_in(create_parent(path)?, |path| {
        fs::OpenOptions::new().write(true).create_new(true).open(path)
    })?;
    file.as_file_mut().write_all(contents.as_ref())?;
    file.persist(path).map_err(|error| Error::file(path, error))?;
    Ok(())
}

pub fn create_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(parent)?;
    Ok(parent)
}

/// Removes whatever is at `path`, if anything is.
pub fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|metadata| {
        if metadata.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    });
    match removed {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

/// Makes `folder` an empty folder.
pub fn clear(folder: &Path) -> Result<()> {
    remove(folder)?;
    Ok(fs::create_dir_all(folder)?)
}

/// Opens the file whose lock stands for the folder `locked`.
pub fn lock_file(locked: &Path) -> Result<std::fs::File> {
    let path = locked.with_extension("lock");
    create_parent(&path)?;
    Ok(fs::File::create(path)?.into())
}
