//! `import.csv`: the platform's own sheet with our grades in it, and none of a person's lost.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::person::{GradeCell, Person};
use super::points::Points;
use super::roster::Roster;
use super::summary::{Row, Summary};
use super::{feedback, layout};
use crate::digest::digest;
use crate::error::{Error, Result};

/// What has gone into the sheet so far, by each person's key.
#[derive(Default, Serialize, Deserialize)]
pub struct Exports(BTreeMap<String, Exported>);

#[derive(Default, Serialize, Deserialize)]
struct Exported {
    grades: Vec<OnSheet<Points>>,
    comments: Vec<String>,
    /// What the teacher put into `import.csv` itself.
    typed: Option<OnSheet<String>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct OnSheet<T> {
    value: T,
    /// A digest of the platform's export.
    sheet: String,
}

/// Gives the sheet's new text, and flags each row whose grade does not go into it.
pub fn fill(roster: &Roster, summary: &mut Summary, exports: &mut Exports) -> String {
    let sheet = digest(&roster.text);
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    let mut has_regrades = false;
    for (index, person) in roster.people.iter().enumerate() {
        let Some(cell) = person.grade.as_ref().filter(|cell| !cell.fixed) else { continue };
        let mut rows: Vec<_> =
            summary.rows.iter_mut().filter(|row| row.student.on_roster == Some(index)).collect();
        let exported = exports.0.entry(person.key().to_owned()).or_default();
        let grade = agreed_grade(&rows, cell);
        let is_decided = rows.iter().any(|row| row.mark.whole_by_hand.is_some());
        if is_decided {
            exported.typed = None;
        }
        let theirs = exported.grade_of_a_person(&roster.cell(&cell.bytes), &sheet);
        if let Some(theirs) =
            theirs.filter(|text| !is_decided && (grade.is_none() || Points::read(text) != grade))
        {
            if theirs != roster.cell(&cell.bytes) {
                edits.push((cell.bytes.clone(), quoted(&theirs)));
            }
            rows.iter_mut().for_each(|row| keep(row, &theirs, grade));
            continue;
        }
        if let Some(grade) = grade {
            has_regrades |=
                exported.grades.iter().any(|old| old.sheet == sheet && old.value != grade);
            exported.note(grade, &sheet);
            edits.push((cell.bytes.clone(), cell.text(grade)));
        } else if rows.iter().any(|row| row.fault().is_some()) {
            // No earlier mark may stand for work that a fault kept from being graded.
            edits.push((cell.bytes.clone(), String::new()));
        }
        if let [row] = &rows[..] {
            edits.extend(exported.comment_on(row, person, roster));
        }
    }
    summary.notices.extend(notice_on(roster, has_regrades));

    // Canvas would take another assignment's old grades for changes.
    let any_cell = roster.people.iter().find_map(|person| person.grade.as_ref());
    let others = any_cell.and_then(|cell| layout::other_cells_of_canvas(&roster.text, cell));
    edits.extend(others.into_iter().flatten().map(|bytes| (bytes, String::new())));
    // From the end, so that the earlier cells stay where they are.
    edits.sort_by_key(|(bytes, _)| std::cmp::Reverse((bytes.start, bytes.end)));
    let mut text = roster.text.clone();
    edits.into_iter().for_each(|(bytes, new)| text.replace_range(bytes, &new));
    text
}

/// One person may have several rows, as for two uploads.
fn agreed_grade(rows: &[&mut Row], cell: &GradeCell) -> Option<Points> {
    let mut grades = rows.iter().map(|row| grade_of(row, cell));
    let first = grades.next()??;
    grades.all(|grade| grade == Some(first)).then_some(first)
}

fn grade_of(row: &Row, cell: &GradeCell) -> Option<Points> {
    Some(cell.scaled(row.score()?, row.mark.out_of))
}

fn keep(row: &mut Row, theirs: &str, ours: Option<Points>) {
    let ours = ours.map_or(String::new(), |grade| format!(" in place of {grade}"));
    row.attention.push(format!(
        "The sheet has the grade {theirs}, which is not from here. It is kept{ours}, until the \
         adjustments give a mark for the whole assignment."
    ));
    row.kept_grade = Some(theirs.to_owned());
}

fn notice_on(roster: &Roster, has_regrades: bool) -> Option<String> {
    let lacks_a_maximum =
        |person: &Person| person.grade.as_ref().is_some_and(|cell| cell.maximum.is_empty());
    if roster.people.iter().any(lacks_a_maximum) {
        return Some(
            "The sheet has no `Points Possible` row, so the grades in import.csv are not scaled."
                .into(),
        );
    }
    (has_regrades && roster.is_a_worksheet()).then(|| {
        "Moodle skips a grade that it has imported since this worksheet was downloaded. Pass a fresh \
         one as `--roster`, or tick \"Allow updating records that have been modified more recently\"."
            .into()
    })
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

impl Exported {
    fn note(&mut self, grade: Points, sheet: &str) {
        let grade = OnSheet { value: grade, sheet: sheet.to_owned() };
        if !self.grades.contains(&grade) {
            self.grades.push(grade);
        }
    }

    fn is_a_persons(&self, cell: &str) -> bool {
        let is_ours = self.grades.iter().any(|grade| Some(grade.value) == Points::read(cell));
        !matches!(cell, "" | "-") && !is_ours
    }

    /// What a person gave, in the platform or in `import.csv`. A newer export outdoes an edit.
    fn grade_of_a_person(&self, cell: &str, sheet: &str) -> Option<String> {
        match &self.typed {
            Some(typed) if typed.sheet == sheet || !self.is_a_persons(cell) => {
                Some(typed.value.clone())
            }
            _ => self.is_a_persons(cell).then(|| cell.to_owned()),
        }
    }

    /// Moodle takes a comment as HTML. One that a person wrote stays.
    fn comment_on(
        &mut self,
        row: &Row,
        person: &Person,
        roster: &Roster,
    ) -> Option<(Range<usize>, String)> {
        let (bytes, comment) =
            (person.participant.as_ref()?.comment.clone()?, feedback::in_brief(row)?);
        let old = roster.cell(&bytes);
        let old = html_escape::decode_html_entities(&old);
        if !old.is_empty() && !self.comments.iter().any(|ours| *ours == old) {
            return None;
        }
        let cell = quoted(&html_escape::encode_text(&comment));
        if !self.comments.contains(&comment) {
            self.comments.push(comment);
        }
        Some((bytes, cell))
    }
}

impl Exports {
    /// The grades that `other` results of this class exported are no person's either.
    pub fn add(&mut self, other: Self) {
        for (person, theirs) in other.0 {
            let own = self.0.entry(person).or_default();
            theirs.grades.iter().for_each(|grade| own.note(grade.value, &grade.sheet));
        }
    }

    /// For results whose sheet was filled in before any history was kept.
    pub fn note_all(&mut self, roster: &Roster, summary: &Summary) {
        let sheet = digest(&roster.text);
        for row in &summary.rows {
            let Some(person) = row.student.on_roster.map(|index| &roster.people[index]) else {
                continue;
            };
            if let Some(grade) = person.grade.as_ref().and_then(|cell| grade_of(row, cell)) {
                self.0.entry(person.key().to_owned()).or_default().note(grade, &sheet);
            }
        }
    }

    /// Remembers the grades that a person has put into our filled-in copy of `roster`.
    pub fn note_edits(&mut self, roster: &Roster, import: &Path) -> Result<()> {
        let edited = match Roster::read(import, &roster.columns) {
            // It is no sheet any more. It will move to `kept/`, and be named.
            Err(Error::File { .. }) => return Ok(()),
            edited => edited?,
        };
        let sheet = digest(&roster.text);
        for person in &edited.people {
            let Some(value) = person.grade.as_ref().map(|cell| edited.cell(&cell.bytes)) else {
                continue;
            };
            let as_exported = roster.people.iter().find(|own| own.key() == person.key());
            let as_exported =
                as_exported.and_then(|own| Some(roster.cell(&own.grade.as_ref()?.bytes)));
            let exported = self.0.entry(person.key().to_owned()).or_default();
            let is_typed = exported.is_a_persons(&value) && as_exported.as_ref() != Some(&value);
            exported.typed = is_typed.then(|| OnSheet { value, sheet: sheet.clone() });
        }
        Ok(())
    }
}
