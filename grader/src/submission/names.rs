//! What a name says of a file or a folder.

use std::path::Path;

/// The folder in which the results of a class keep each student's answers.
pub const STORED_ANSWERS: &str = "answers";

/// Folders that hold no one's answer.
const SKIPPED: [&str; 3] = ["target", "__MACOSX", "node_modules"];

/// Whether a search for answers passes over the folder or file `name`.
pub fn is_skipped(name: &str) -> bool {
    name.starts_with('.') || SKIPPED.iter().any(|skipped| skipped.eq_ignore_ascii_case(name))
}

pub fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

pub fn is_rust(name: &str) -> bool {
    name.to_lowercase().ends_with(".rs")
}
