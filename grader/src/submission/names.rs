//! What a name says of a file or a folder.

/// The folder in which the results of a class keep each student's answers.
pub const STORED_ANSWERS: &str = "answers";

/// Folders that hold no one's answer.
const SKIPPED: [&str; 3] = ["target", "__MACOSX", "node_modules"];
const UNREAD_ARCHIVES: [&str; 8] = ["7z", "rar", "xz", "txz", "bz2", "tbz2", "zst", "bundle"];

/// How an archive that can be read is made.
#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Zip,
    Tar,
    TarGz,
}

impl Packing {
    pub fn of(name: &str) -> Option<Self> {
        match extension(name).as_str() {
            "zip" => Some(Self::Zip),
            "tar" => Some(Self::Tar),
            // Canvas makes `work.tar-1.gz` of a second `work.tar.gz`.
            "gz" | "tgz" => Some(Self::TarGz),
            _ => None,
        }
    }
}

/// Whether a search for answers passes over the folder or file `name`.
pub fn is_skipped(name: &str) -> bool {
    name.starts_with('.') || SKIPPED.iter().any(|skipped| skipped.eq_ignore_ascii_case(name))
}

pub fn is_rust(name: &str) -> bool {
    extension(name) == "rs"
}

/// Also the `lib.rs.txt` that Notepad saves.
pub fn holds_rust(name: &str) -> bool {
    is_rust(name) || name.to_lowercase().ends_with(".rs.txt")
}

pub fn is_an_unread_archive(name: &str) -> bool {
    UNREAD_ARCHIVES.contains(&extension(name).as_str())
}

pub fn may_hold_work(name: &str) -> bool {
    holds_rust(name) || Packing::of(name).is_some() || is_an_unread_archive(name)
}

/// `name` without the ending of a Rust file or an archive.
pub fn stem(name: &str) -> &str {
    let Some((stem, _)) = name.rsplit_once('.').filter(|_| may_hold_work(name)) else {
        return name;
    };
    let inner = stem.rsplit_once('.').filter(|_| is_rust(stem) || extension(stem) == "tar");
    inner.map_or(stem, |(stem, _)| stem)
}

/// `stem` without the ` (1)` of a second download, or the `-1` of a second upload.
pub fn before_repeats(stem: &str) -> &str {
    stem.split(['-', ' ', '(']).next().unwrap_or(stem)
}

/// The runs of letters and the numbers in `name`, in lower case and without leading zeros.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.to_lowercase().chars().collect();
    let kind = |c: &char| (c.is_alphabetic(), c.is_ascii_digit());
    let runs = letters.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| run[0].is_alphanumeric());
    runs.map(|run| run.iter().skip_while(|&&c| c == '0').collect()).collect()
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase())
}
