//! Why the grader could not do its job. A wrong answer is a verdict, never one
//! of these.

use std::io;
use std::path::{Path, PathBuf};

use crate::fault::{Fault, cause_in};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no course in {} or above it; run this inside one, or pass `--course DIR`", .0.display())]
    NoCourse(PathBuf),

    /// A file of the course, or one that the user named, cannot be used.
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },

    #[error("no {what} is called `{name}`; did you mean {}?", near.join(" or "))]
    UnknownName { what: &'static str, name: String, near: Vec<String> },

    #[error(transparent)]
    Fault(#[from] Fault),

    #[error(
        "cannot confine a submission here: {0}.\nGrade on Linux 6.2 or later. If this machine is \
         itself disposable, and holds nothing secret, pass `--unconfined`."
    )]
    CannotConfine(String),

    #[error("{0}")]
    Usage(String),

    #[error("interrupted")]
    Interrupted,

    #[error("the time for grading ran out")]
    PastDeadline,

    /// `fs_err` has already put the path in the message.
    #[error("{}{}", .0, cause_in(&.0.to_string()))]
    Io(#[from] io::Error),
}

impl Error {
    /// Drops what a compiler printed, since it may quote hidden checks.
    pub fn without_secrets(mut self) -> Self {
        if let Self::Fault(Fault::Tool { output, .. } | Fault::BrokenCheck { output, .. }) =
            &mut self
        {
            output.clear();
        }
        self
    }

    /// Whether another try may go better.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Fault(_) | Self::Io(_) | Self::File { .. })
    }

    pub fn file(path: impl AsRef<Path>, problem: impl ToString) -> Self {
        Self::File { path: path.as_ref().to_owned(), problem: problem.to_string() }
    }

    /// Suggests the three `known` names that are most like `name`.
    pub fn unknown<'a>(
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let likeness = |known: &str| {
            let words = known.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_');
            let bonus = if known.contains(name) { 1.0 } else { 0.0 };
            bonus + strsim::jaro_winkler(name, words).max(strsim::jaro_winkler(name, known))
        };
        let mut near: Vec<_> = known.collect();
        near.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        let near = near.iter().take(3).map(|name| format!("`{name}`")).collect();
        Self::UnknownName { what, name: name.to_owned(), near }
    }
}

impl From<walkdir::Error> for Error {
    fn from(error: walkdir::Error) -> Self {
        Self::Io(error.into())
    }
}
