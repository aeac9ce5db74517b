//! Opening a file at a line, in the learner's own editor.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::error::{Error, Result};

/// Returns when the editor does, which for one in a window of its own is at once.
pub fn open(file: &Path, line: usize) -> Result<()> {
    let named = ["VISUAL", "EDITOR"].iter().filter_map(|name| env::var(name).ok());
    let around_us =
        env::var("TERM_PROGRAM").is_ok_and(|name| name == "vscode").then(|| "code".into());
    let editor = named.chain(around_us).find(|editor| !editor.trim().is_empty());
    let editor = editor.ok_or_else(|| Error::Usage("set `EDITOR` to the editor to open".into()))?;

    // The variable may hold a path with spaces in it, or a program and its options.
    let is_a_path = Path::new(&editor).is_file();
    let words: Vec<_> =
        if is_a_path { vec![&*editor] } else { editor.split_whitespace().collect() };
    let mut command = Command::new(words[0]);
    command.args(&words[1..]);
    let place = format!("{}:{line}", file.display());
    match Path::new(words[0]).file_stem().and_then(|name| name.to_str()) {
        Some("code" | "codium" | "cursor") => command.arg("--goto").arg(place),
        Some("hx" | "subl" | "zed") => command.arg(place),
        _ => command.arg(format!("+{line}")).arg(file),
    };
    command.status().map_err(|error| Error::Usage(format!("could not run `{editor}`: {error}")))?;
    Ok(())
}
