//! The code that every student can read.

use serde::{Deserialize, Serialize};

use crate::course::{Exercise, Layout, Side};
use crate::error::Result;
use crate::files::{self, Sources};

#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Known {
    pub starter: Sources,
    /// The code in the lesson, the hints, the visible checks and the examples.
    pub given: Vec<String>,
    /// Whole answers, each with its name.
    pub public: Vec<(String, Sources)>,
}

impl Known {
    pub const REFERENCE: &str = "the reference";

    pub fn of(exercise: &Exercise) -> Result<Self> {
        let layout = exercise.layout();
        let rust_in = |folder: String| Sources::read_if_any(&exercise.root.join(folder));
        let lesson = files::if_present(fs_err::read(exercise.lesson()))?.unwrap_or_default();
        let mut given = code_in(&files::decode(&lesson));
        for hint in exercise.stages.iter().flat_map(|stage| &stage.hints) {
            given.extend(code_in(hint));
        }
        for (path, source) in &exercise.check_sources.0 {
            if Layout::classify(path).is_some_and(|place| place.side == Side::Visible) {
                given.push(source.clone());
            }
        }
        given.extend(rust_in(layout.examples_folder())?.0.into_values());

        // A teacher's own exercise need not keep these.
        let mut public = Vec::new();
        public.extend(exercise.reference_if_any()?.map(|files| (Self::REFERENCE.into(), files)));
        for (name, text) in rust_in(layout.alternatives_folder())?.0 {
            public.push((format!("the alternative {name}"), Sources::of_lib(text)));
        }
        Ok(Self { starter: exercise.starter.clone(), given, public })
    }
}

/// The fenced blocks of `markdown`, and what stands between backticks elsewhere.
fn code_in(markdown: &str) -> Vec<String> {
    let mut code = Vec::new();
    for (index, piece) in markdown.split("```").enumerate() {
        if index % 2 == 1 {
            code.push(piece.to_owned());
        } else {
            code.extend(piece.split('`').skip(1).step_by(2).map(str::to_owned));
        }
    }
    code
}
