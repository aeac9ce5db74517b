//! Making the paths in a text into links that a terminal can open.

use std::env;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'_').remove(b'-');
/// What a report points to. A click on a program might run it.
const LINKED: [&str; 4] = ["rs", "md", "toml", "html"];

#[derive(Clone, Default)]
pub struct Links {
    /// What paths are relative to. Nothing where no links are wanted.
    working_folder: Option<PathBuf>,
}

impl Links {
    /// For a terminal. VS Code's finds paths by itself, and unlike a link it goes to the line.
    pub fn from_folder(working_folder: &Path) -> Self {
        let finds_paths = env::var_os("TERM_PROGRAM").is_some_and(|name| name == "vscode");
        Self { working_folder: (!finds_paths).then(|| working_folder.to_owned()) }
    }

    /// A compiler's and a panic's paths come as text, so a path is any word that names a file.
    pub fn add_to(&self, text: &str) -> String {
        let Some(folder) = &self.working_folder else { return text.to_owned() };
        let ends_a_path = |c: char| c.is_whitespace() || c.is_control() || "`'\"(),".contains(c);
        let mut linked = String::new();
        for piece in text.split_inclusive(ends_a_path) {
            let word = piece.trim_end_matches(ends_a_path);
            let file = folder.join(word.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':'));
            let is_of_a_kind = file.extension().is_some_and(|end| LINKED.iter().any(|e| end == *e));
            if is_of_a_kind && file.is_file() {
                let path = file.to_string_lossy().replace('\\', "/");
                let url = utf8_percent_encode(path.trim_start_matches('/'), ESCAPED);
                let rest = &piece[word.len()..];
                linked += &format!("\x1b]8;;file:///{url}\x1b\\{word}\x1b]8;;\x1b\\{rest}");
            } else {
                linked += piece;
            }
        }
        linked
    }
}
