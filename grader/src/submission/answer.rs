//! What is taken out of a submission.

use crate::course::Exercise;
use crate::files::Sources;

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
