//! Whose grade stands in each cell of the platform's sheet: ours, or one that a person gave.

use super::exports::Exports;
use super::person::GradeCell;
use super::points::Points;
use super::roster::Roster;
use super::row::Row;
use super::summary::Summary;
use crate::digest::digest;

pub struct Decision {
    /// Indices into the summary's rows. One person may have several, as for two uploads.
    pub rows: Vec<usize>,
    /// The adjustments give a mark for the whole assignment, which outdoes any other.
    pub is_final: bool,
    pub grade: Grade,
}

pub enum Grade {
    Ours(Points),
    /// As the person wrote it.
    Theirs {
        text: String,
        in_place_of: Option<Points>,
    },
    /// No earlier mark may stand for work that a fault kept from being graded.
    Blank,
    /// We have none to give.
    AsItIs,
}

/// For each of the roster's people. Nothing where the cell is not ours to change.
pub fn decide(roster: &Roster, summary: &Summary, exports: &Exports) -> Vec<Option<Decision>> {
    let mut rows_by_person = vec![Vec::new(); roster.people.len()];
    for (index, row) in summary.rows.iter().enumerate() {
        if let Some(person) = row.student.on_roster {
            rows_by_person[person].push(index);
        }
    }
    let sheet = digest(&roster.text);
    let mut decisions = Vec::new();
    for (person, rows) in roster.people.iter().zip(rows_by_person) {
        let cell = person.grade.as_ref().filter(|cell| !cell.fixed);
        decisions.push(cell.map(|cell| {
            let theirs = exports.grade_by_hand(person, &roster.cell(&cell.bytes), &sheet);
            Decision::new(rows, summary, cell, theirs)
        }));
    }
    decisions
}

impl Decision {
    fn new(rows: Vec<usize>, summary: &Summary, cell: &GradeCell, theirs: Option<String>) -> Self {
        let own: Vec<_> = rows.iter().map(|&index| &summary.rows[index]).collect();
        let is_final = own.iter().any(|row| row.mark.whole_by_hand.is_some());
        let ours = agreed_grade(&own, cell);
        let differs = |text: &str| ours.is_none() || Points::read(text) != ours;
        let grade = match (theirs, ours) {
            (Some(text), _) if !is_final && differs(&text) => {
                Grade::Theirs { text, in_place_of: ours }
            }
            (_, Some(grade)) => Grade::Ours(grade),
            _ if own.iter().any(|row| row.fault().is_some()) => Grade::Blank,
            _ => Grade::AsItIs,
        };
        Self { rows, is_final, grade }
    }
}

fn agreed_grade(rows: &[&Row], cell: &GradeCell) -> Option<Points> {
    let mut grades = rows.iter().map(|row| row.grade_for(cell));
    let first = grades.next()??;
    grades.all(|grade| grade == Some(first)).then_some(first)
}
