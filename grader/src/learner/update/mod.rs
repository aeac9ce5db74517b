//! Taking a newer course, all of it or none. No answer is changed, and no file is
//! lost: whatever is replaced or no longer belongs goes to a backup.

mod journal;
mod merge;
mod plan;
mod renamed;
mod staging;

use std::path::Path;

use self::journal::Journal;
pub use self::plan::Plan;
use crate::course::{Course, Side};
use crate::error::{Error, Result};
use crate::files;
use crate::parallel::Cancel;

/// Gives the summary. It is worded beforehand, since another command may have to give it.
pub fn update(
    own: &Course,
    newer: &Course,
    cancel: &Cancel,
    word: impl Fn(&Plan) -> String,
) -> Result<String> {
    if is_unfinished(&newer.root)? {
        return Err(Error::file(&newer.root, "its own update was cut short; run a command in it"));
    }
    let journal = Journal::lock(&own.root)?;
    if is_unfinished(&own.root)? {
        return Err(Error::Usage("another update of this course was cut short; try again".into()));
    }
    let plan = Plan::new(own, newer, cancel)?;
    let summary = word(&plan);
    if let Err(error) = staging::stage(&plan, &summary, &own.root, &journal) {
        journal.close()?;
        return Err(error);
    }
    journal.finish()?;
    Ok(summary)
}

/// Gives the summary, if an update of the course at or above `start` was cut short.
pub fn finish_update(start: &Path) -> Result<Option<String>> {
    // Half way through, this folder is the only sure sign of a course.
    for folder in files::canonical(start)?.ancestors() {
        if files::is_folder(&folder.join(Side::Visible.top_folder()))? {
            return Ok(if is_unfinished(folder)? {
                Journal::lock(folder)?.finish()?
            } else {
                None
            });
        }
    }
    Ok(None)
}

fn is_unfinished(root: &Path) -> Result<bool> {
    files::is_file(&root.join(journal::FOLDER).join(journal::RENAMES))
}
