//! What has gone into the platform's sheet so far, which tells our grades from a person's.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::person::Person;
use super::points::Points;
use super::roster::Roster;
use super::summary::Summary;
use crate::digest::digest;
use crate::error::{Error, Result};

/// By each person's key.
#[derive(Default, Serialize, Deserialize)]
pub struct Exports(BTreeMap<String, Exported>);

#[derive(Default, Serialize, Deserialize)]
pub struct Exported {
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

impl Exports {
    pub fn of(&mut self, person: &Person) -> &mut Exported {
        self.0.entry(person.key().to_owned()).or_default()
    }

    /// What a person gave, in the platform's `cell` or in `import.csv`. A newer export outdoes an edit.
    pub fn grade_by_hand(&self, person: &Person, cell: &str, sheet: &str) -> Option<String> {
        let nothing = Exported::default();
        let exported = self.0.get(person.key()).unwrap_or(&nothing);
        let in_the_platform = exported.is_a_persons(cell).then(|| cell.to_owned());
        match &exported.typed {
            Some(typed) if typed.sheet == sheet || in_the_platform.is_none() => {
                Some(typed.value.clone())
            }
            _ => in_the_platform,
        }
    }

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
            if let Some(grade) = person.grade.as_ref().and_then(|cell| row.grade_for(cell)) {
                self.of(person).note(grade, &sheet);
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
        let as_exported: HashMap<_, _> =
            roster.people.iter().map(|person| (person.key(), roster.grade_of(person))).collect();
        for person in &edited.people {
            let Some(value) = edited.grade_of(person) else { continue };
            let is_changed = as_exported.get(person.key()).and_then(Option::as_ref) != Some(&value);
            let exported = self.of(person);
            let is_typed = is_changed && exported.is_a_persons(&value);
            exported.typed = is_typed.then(|| OnSheet { value, sheet: sheet.clone() });
        }
        Ok(())
    }
}

impl Exported {
    pub fn note(&mut self, grade: Points, sheet: &str) {
        let grade = OnSheet { value: grade, sheet: sheet.to_owned() };
        if !self.grades.contains(&grade) {
            self.grades.push(grade);
        }
    }

    pub fn note_comment(&mut self, comment: String) {
        if !self.has_comment(&comment) {
            self.comments.push(comment);
        }
    }

    pub fn forget_edit(&mut self) {
        self.typed = None;
    }

    /// Whether a grade other than this one has gone into the same export.
    pub fn has_other_than(&self, grade: Points, sheet: &str) -> bool {
        self.grades.iter().any(|old| old.sheet == sheet && old.value != grade)
    }

    pub fn has_comment(&self, comment: &str) -> bool {
        self.comments.iter().any(|ours| ours == comment)
    }

    fn is_a_persons(&self, cell: &str) -> bool {
        let is_ours = self.grades.iter().any(|grade| Some(grade.value) == Points::read(cell));
        !matches!(cell, "" | "-") && !is_ours
    }
}
