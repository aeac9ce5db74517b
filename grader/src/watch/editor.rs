//! Opening a file at a line, in the learner's own editor.

use std::env;
use std::ffi::OsString;
use std::io::ErrorKind;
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
    let (program, options) = (words[0], &words[1..]);
    let run =
        |name: &str| Command::new(name).args(options).args(place(program, file, line)).status();
    let ran = match run(program) {
        // On Windows `code` is a script, which is found only by its whole name.
        Err(error) if error.kind() == ErrorKind::NotFound => run(&format!("{program}.cmd")),
        ran => ran,
    };
    ran.map(drop).map_err(|error| Error::Usage(format!("could not run `{editor}`: {error}")))
}

/// The arguments that take `program` to the line.
fn place(program: &str, file: &Path, line: usize) -> Vec<OsString> {
    let name = Path::new(program).file_stem().unwrap_or_default().to_ascii_lowercase();
    let with_line = format!("{}:{line}", file.display()).into();
    match name.to_str() {
        Some("code" | "codium" | "cursor") => vec!["--goto".into(), with_line],
        Some("hx" | "subl" | "zed") => vec![with_line],
        // It would take a line's number for a part of the file's name.
        Some("notepad") => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}
