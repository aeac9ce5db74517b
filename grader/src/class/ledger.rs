//! Knowing the grader's own files from a person's, by their checksums.
//!
//! A checksum is noted before its file is put in place. So wherever a run is
//! killed, each file that it wrote is in the ledger, and no other is.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write as _};
use std::path::{Path, PathBuf};

use fs_err as fs;
use sha2::{Digest as _, Sha256};

use crate::digest::hex;
use crate::error::Result;
use crate::files;

pub struct Ledger {
    folder: PathBuf,
    /// What the grader has written at each path, the latest last.
    checksums: BTreeMap<String, Vec<String>>,
}

/// What is at a path.
#[derive(PartialEq)]
pub enum Found {
    Nothing,
    /// With its checksum.
    Ours(String),
    /// The grader wrote it, and it has been changed since.
    Edited,
    Foreign,
}

impl Ledger {
    /// It has a line of JSON, `[PATH, CHECKSUM]`, for each file.
    pub const FILE: &str = ".wakelab-written";

    /// Without a ledger, every file counts as a person's.
    pub fn read(folder: &Path) -> Result<Self> {
        let bytes = files::if_present(fs::read(folder.join(Self::FILE)))?.unwrap_or_default();
        let mut checksums: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for line in bytes.split(|&byte| byte == b'\n') {
            // A line that was cut short is of a file that was never put in place.
            if let Ok((path, checksum)) = serde_json::from_slice(line) {
                checksums.entry(path).or_default().push(checksum);
            }
        }
        Ok(Self { folder: folder.to_owned(), checksums })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn look_at(&self, path: &str) -> Result<Found> {
        let file = self.folder.join(path);
        let Some(metadata) = files::if_present(fs::symlink_metadata(&file))? else {
            return Ok(Found::Nothing);
        };
        let Some(known) = self.checksums.get(path) else { return Ok(Found::Foreign) };
        if !metadata.is_file() {
            return Ok(Found::Edited);
        }
        let checksum = checksum_of_file(&file)?;
        Ok(if known.contains(&checksum) { Found::Ours(checksum) } else { Found::Edited })
    }

    /// Whether an edit at `path` can only have begun from contents with this checksum.
    pub fn has_only(&self, path: &str, checksum: &str) -> bool {
        self.checksums.get(path).is_some_and(|known| known == &[checksum])
    }

    pub fn note(&mut self, path: &str, checksum: String) -> Result<()> {
        let known = self.checksums.entry(path.to_owned()).or_default();
        if !known.contains(&checksum) {
            let ledger = self.folder.join(Self::FILE);
            let mut ledger = fs::OpenOptions::new().create(true).append(true).open(ledger)?;
            ledger.write_all(line(path, &checksum).as_bytes())?;
            known.push(checksum);
        }
        Ok(())
    }

    /// Keeps what is at `path` from passing for an edit of what the grader writes there.
    pub fn note_foreign(&mut self, path: &str) -> Result<()> {
        self.note(path, "foreign".into())
    }

    /// The ledger's text without the files and contents that are gone, and the edited files.
    pub fn review(&self) -> Result<(String, Vec<String>)> {
        let (mut text, mut edited) = (String::new(), Vec::new());
        for (path, known) in &self.checksums {
            match self.look_at(path)? {
                Found::Ours(checksum) => text += &line(path, &checksum),
                Found::Edited => {
                    text.extend(known.iter().map(|checksum| line(path, checksum)));
                    edited.push(path.clone());
                }
                Found::Nothing | Found::Foreign => {}
            }
        }
        Ok((text, edited))
    }

    /// Of what the grader has written at `path`.
    pub fn checksums(&self, path: &str) -> &[String] {
        self.checksums.get(path).map_or(&[], Vec::as_slice)
    }

    /// For a path whose file is now a person's. It lasts once the ledger has been reviewed.
    pub fn forget(&mut self, path: &str) {
        self.checksums.remove(path);
    }

    /// The paths that the grader has written.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.checksums.keys()
    }

    pub fn knows(&self, path: &str) -> bool {
        self.checksums.contains_key(path)
    }
}

/// The line end comes first, to close a line that was cut short.
fn line(path: &str, checksum: &str) -> String {
    format!("\n{}", serde_json::json!([path, checksum]))
}

pub fn checksum_of_file(path: &Path) -> Result<String> {
    checksum(BufReader::new(fs::File::open(path)?))
}

pub fn checksum(mut contents: impl BufRead) -> Result<String> {
    let mut hasher = Sha256::new();
    while let piece @ [_, ..] = contents.fill_buf()? {
        hasher.update(piece);
        let length = piece.len();
        contents.consume(length);
    }
    Ok(hex(&hasher.finalize()))
}
