//! One line of a roster, and the cell that takes its grade.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    pub id: String,
    /// In lower case.
    pub aliases: Vec<String>,
    /// Absent in a plain list.
    pub grade: Option<GradeCell>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GradeCell {
    pub bytes: Range<usize>,
    /// As the sheet writes it. Empty if the sheet states no maximum.
    pub maximum: String,
    /// Excused, locked, or the like: not ours to change.
    pub fixed: bool,
}

/// What goes into a [`GradeCell`].
#[derive(Clone, Copy, PartialEq)]
pub enum Grade {
    Score(Score),
    /// A fault kept the work from being graded, so no earlier mark may stand for it.
    Blank,
    /// The teacher has to decide.
    AsItWas,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Score {
    pub points: u32,
    pub out_of: u32,
}

impl Person {
    /// Whether the sheet says more of them than `Participant 5512`.
    pub fn is_named(&self) -> bool {
        self.id.is_empty() || !self.name.ends_with(&self.id)
    }
}

impl GradeCell {
    /// Scaled to the sheet's maximum, and with its decimal mark.
    pub fn text(&self, Score { points, out_of }: Score) -> String {
        let scale = number(&self.maximum).map_or(1.0, |maximum| maximum / f64::from(out_of));
        let grade = format!("{:.2}", f64::from(points) * scale);
        match self.maximum.chars().rfind(|c| matches!(c, '.' | ',')) {
            Some(',') => format!("\"{}\"", grade.replace('.', ",")),
            _ => grade,
        }
    }
}

/// As both platforms read one: the last `.` or `,` is the decimal mark.
pub fn number(text: &str) -> Option<f64> {
    let (whole, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, "0"));
    let number: f64 = format!("{}.{fraction}", whole.replace(['.', ',', ' '], "")).parse().ok()?;
    (number > 0.0).then_some(number)
}
