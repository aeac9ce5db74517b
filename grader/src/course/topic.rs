//! The compiler's errors that the grader has a note on, and the lessons that explain them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folders;
use super::layout::{Layout, Side};
use super::manifest::ExerciseManifest;
use crate::error::Result;
use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    AwaitOutsideAsync,
    BorrowInSpawn,
    ContextInThread,
    DynNotSend,
    GuardAcrossAwait,
    MissingAwait,
    MoveOutOfPollFn,
    NotGeneralEnough,
    NotSend,
    NotSync,
    NotUnpin,
    OptionNotPinned,
    PollNeedsPin,
    PollOnPin,
    Recursion,
}

impl Topic {
    /// The first exercise of the course at `root` that says it explains this.
    pub fn explained_in(self, root: &Path) -> Result<Option<String>> {
        for name in folders::exercises_and_copies(root)?.0 {
            let text = files::read_text(&root.join(Layout::of(&name).manifest(Side::Visible)))?;
            // One exercise's broken manifest must not affect another's verdict.
            let manifest = text.contains("explains").then(|| toml::from_str(&text).ok()).flatten();
            let explains =
                |it: ExerciseManifest| it.package.metadata.teaching.explains.contains(&self);
            if manifest.is_some_and(explains) {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }
}
