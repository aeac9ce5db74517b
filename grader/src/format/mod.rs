//! Turning a report into text: `wording` fills in the `schema`, and each format lays
//! that out. A format starts no process and sees no answer.

pub mod classroom50;
pub mod comparison;
pub mod editor;
pub mod github;
pub mod gradescope;
mod json;
pub mod junit;
mod lanes;
pub mod links;
mod notes;
pub mod paths;
pub mod schema;
mod stands;
pub mod style;
pub mod terminal;
pub mod text;
pub mod timeline;
pub mod wording;

pub use self::json::json;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Terminal,
    /// `FILE:LINE:COLUMN: failure: …` for each exercise, then the terminal report
    Editor,
    Json,
    /// JUnit XML, for GitLab and others
    Junit,
    /// Annotations, and a job summary
    Github,
    /// Gradescope's results.json
    Gradescope,
    /// Classroom 50's result.json
    Classroom50,
}

impl Format {
    /// Whether the platform shows this format to the student.
    pub fn goes_to_learners(self) -> bool {
        matches!(self, Self::Gradescope | Self::Classroom50)
    }
}
