//! One line of a roster, and the cells that take its grade and its comment.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::points::Points;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    pub id: String,
    /// As `names::folded` gives them.
    pub aliases: Vec<String>,
    /// Absent in a plain list.
    pub grade: Option<GradeCell>,
    /// The cells that may name their group. In English only one may.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub participant: Option<Participant>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GradeCell {
    pub bytes: Range<usize>,
    /// As the sheet writes it. Empty if the sheet states no maximum.
    pub maximum: String,
    /// Excused, locked, or the like: not ours to change.
    pub fixed: bool,
}

/// What else Moodle's worksheet says of a person, as it is written there.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Participant {
    /// `Participant 5512`, and the cell after it. A download is named after one of them.
    pub called: [String; 2],
    pub status: String,
    pub submitted: String,
    pub comment: Option<Range<usize>>,
}

impl Person {
    /// Whether the sheet says more of them than `Participant 5512`.
    pub fn is_named(&self) -> bool {
        self.id.is_empty() || !self.name.ends_with(&self.id)
    }

    /// The same in each export of one sheet.
    pub fn key(&self) -> &str {
        if self.id.is_empty() { &self.name } else { &self.id }
    }
}

impl GradeCell {
    pub fn scaled(&self, score: Points, out_of: u32) -> Points {
        Points::read(&self.maximum).map_or(score, |maximum| score.scaled(out_of, maximum))
    }

    /// With the sheet's decimal mark.
    pub fn text(&self, grade: Points) -> String {
        let grade = format!("{grade:.2}");
        match self.maximum.chars().rfind(|c| matches!(c, '.' | ',')) {
            Some(',') => format!("\"{}\"", grade.replace('.', ",")),
            _ => grade,
        }
    }
}

/// Whether a cell's text says that the assignment does not count for this person.
pub fn is_an_excuse(grade: &str) -> bool {
    ["EX", "N/A"].iter().any(|mark| grade.eq_ignore_ascii_case(mark))
}
