//! Files in memory, to be written as a folder or a zip.

use std::collections::BTreeMap;
use std::io::{self, Read as _, Write as _};
use std::path::Path;

use fs_err as fs;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::digest::digest;
use crate::error::{Error, Result};
use crate::files;

#[derive(Default)]
pub struct Tree(BTreeMap<String, Vec<u8>>);

impl Tree {
    pub fn add(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        self.0.insert(path.to_owned(), contents.into());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The file at `path`, or the topmost folder above it, of which the tree has nothing.
    pub fn missing_part(&self, path: &str) -> Option<String> {
        let has_any_of = |folder: &&str| self.0.keys().any(|known| known.starts_with(*folder));
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
        let folder = folders.find(|folder| !has_any_of(folder));
        (!self.0.contains_key(path)).then(|| folder.unwrap_or(path).to_owned())
    }

    pub fn inside(self, folder: &str) -> Self {
        Self(self.0.into_iter().map(|(path, bytes)| (format!("{folder}/{path}"), bytes)).collect())
    }

    pub fn write_folder(&self, folder: &Path) -> Result<()> {
        if !files::is_absent_or_empty(folder) {
            return Err(Error::file(folder, "this is not empty; name a new folder"));
        }
        self.0.iter().try_for_each(|(path, bytes)| files::write(&folder.join(path), bytes))
    }

    /// This replaces a zip only if it is just as an earlier call wrote it.
    pub fn write_zip(&self, path: &Path) -> Result<()> {
        if files::exists(path)? && !is_own_zip(path).is_ok_and(|is_own| is_own) {
            let problem = "this is in the way, and may hold your work; name a new file";
            return Err(Error::file(path, problem));
        }
        files::write_atomically(path, self.zipped()?)
    }

    pub fn zipped(&self) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
        for (name, bytes) in &self.0 {
            let mode = if bytes.starts_with(b"#!/") { 0o755 } else { 0o644 };
            let options = SimpleFileOptions::default().unix_permissions(mode);
            zip.start_file(name, options).map_err(io::Error::from)?;
            zip.write_all(bytes)?;
        }
        zip.set_comment(self.seal()).map_err(io::Error::from)?;
        Ok(zip.finish().map_err(io::Error::from)?.into_inner())
    }

    fn seal(&self) -> String {
        format!("wakelab {}", digest(&self.0))
    }
}

fn is_own_zip(path: &Path) -> ZipResult<bool> {
    let mut zip = ZipArchive::new(fs::File::open(path)?)?;
    if zip.comment().is_empty() {
        return Ok(false);
    }
    let mut tree = Tree::default();
    for index in 0..zip.len() {
        let (mut file, mut bytes) = (zip.by_index(index)?, Vec::new());
        file.read_to_end(&mut bytes)?;
        tree.add(&String::from_utf8_lossy(file.name_raw()), bytes);
    }
    Ok(zip.comment() == tree.seal().as_bytes())
}
