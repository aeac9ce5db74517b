//! What is taken out of a submission.

use crate::course::Exercise;
use crate::files::Sources;

const MOST_NAMED: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    Files(Sources),
    Missing,
    Refused(String),
}

/// What a submission held for one exercise.
#[derive(Clone, Debug, Hash)]
pub struct Taken {
    pub answer: Answer,
    /// Where the files were, from the submission's root.
    pub folder: String,
    /// What was odd about them.
    pub notes: Vec<String>,
}

pub struct Submission<'a> {
    pub answers: Vec<(&'a Exercise, Taken)>,
    /// What a teacher should look at.
    pub problems: Vec<String>,
    /// The paths of the answers' files.
    pub used: Vec<String>,
    /// The paths of the Rust files and archives that are in no answer, and may hold work.
    pub unused: Vec<String>,
}

impl Taken {
    /// There are none if the answer is missing, or was refused.
    pub fn into_files(self) -> Sources {
        if let Answer::Files(files) = self.answer { files } else { Sources::default() }
    }

    /// The answer's files, unless there are none or they are the starter.
    pub fn work_on(&self, exercise: &Exercise) -> Option<&Sources> {
        match &self.answer {
            Answer::Files(files) if *files != exercise.starter => Some(files),
            _ => None,
        }
    }
}

/// A sentence that names the `unused` files, if there are any.
pub fn not_used(unused: &[String]) -> Option<String> {
    let (named, more) = unused.split_at(unused.len().min(MOST_NAMED));
    let more = if more.is_empty() { String::new() } else { format!(", and {} more", more.len()) };
    (!named.is_empty()).then(|| format!("Not used in any answer: `{}`{more}.", named.join("`, `")))
}
