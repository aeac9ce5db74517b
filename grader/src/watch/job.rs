//! The pieces of work that `watch` has done on its second thread.

use crate::report::ExerciseReport;

#[derive(Clone, Copy, PartialEq)]
pub struct Job {
    pub index: usize,
    pub task: Task,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Grade,
    /// Grade without the cache.
    Regrade,
    Trace,
    Demo,
    Advise,
    /// Build what the first save will need, while the learner reads the lesson.
    WarmUp,
}

/// How far the running job has come.
#[derive(Clone, Copy, PartialEq)]
pub enum Headway {
    Dependencies,
    Compiling,
    Checking { done: usize, total: usize },
}

pub enum Finished {
    Report(Box<ExerciseReport>),
    Trace(String),
    Demo(String),
    Advice(String),
    WarmedUp,
}
