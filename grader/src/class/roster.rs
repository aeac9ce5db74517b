//! The teacher's list of students: Canvas's gradebook export, Moodle's grading
//! worksheet, or a plain list.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::layout::{self, Columns, Wanted};
use super::names::{self, folded};
use super::person::Person;
use super::sheet;
use crate::error::{Error, Result};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    /// The file as it was, BOM and all.
    pub text: String,
    pub people: Vec<Person>,
    #[serde(default)]
    pub columns: Columns,
}

impl Roster {
    pub fn read(path: &Path, columns: &Columns) -> Result<Self> {
        Self::read_for(Wanted::Grades, path, columns)
    }

    /// Only to know one person by several names.
    pub fn read_names(path: &Path) -> Result<Self> {
        Self::read_for(Wanted::Names, path, &Columns::default())
    }

    fn read_for(wanted: Wanted, path: &Path, columns: &Columns) -> Result<Self> {
        let text = sheet::read_text(path)?;
        let people = layout::people(&text, columns, wanted);
        let people = people.map_err(|problem| Error::file(path, problem))?;
        Ok(Self { text, people, columns: columns.clone() })
    }

    /// Those who have `name` as their name, id, login or email.
    pub fn known_as(&self, name: &str) -> Vec<usize> {
        let name = folded(name);
        self.matching(|person| person.aliases.contains(&name))
    }

    /// Those whose name is `name` in another order, or without its accents and spaces.
    pub fn spelled_as(&self, name: &str) -> Vec<usize> {
        let spellings = names::spellings(name);
        self.matching(|person| {
            spellings.contains(&names::letters(&person.name))
                || names::spellings(&person.name).contains(&names::letters(name))
        })
    }

    pub fn in_group(&self, name: &str) -> Vec<usize> {
        let name = names::letters(name);
        let is_it = |group: &String| !name.is_empty() && names::letters(group) == name;
        self.matching(|person| person.groups.iter().any(is_it))
    }

    /// A name that fits `person` and nobody else.
    pub fn sure_name_of<'a>(&self, person: &'a Person) -> &'a str {
        let mut names = [&person.name].into_iter().chain(&person.aliases);
        names.find(|name| self.known_as(name).len() == 1).unwrap_or(&person.name)
    }

    pub fn matching(&self, test: impl Fn(&Person) -> bool) -> Vec<usize> {
        (0..self.people.len()).filter(|&index| test(&self.people[index])).collect()
    }

    /// Whether it has cells for grades, which a plain list has not.
    pub fn takes_grades(&self) -> bool {
        self.people.iter().any(|person| person.grade.is_some())
    }

    pub fn is_a_worksheet(&self) -> bool {
        self.people.iter().any(|person| person.participant.is_some())
    }

    /// What stands in the cell for the person's grade, if they have one.
    pub fn grade_of(&self, person: &Person) -> Option<String> {
        person.grade.as_ref().map(|cell| self.cell(&cell.bytes))
    }

    /// The text of the cell at `bytes`, without its quotes.
    pub fn cell(&self, bytes: &Range<usize>) -> String {
        let cell = self.text.get(bytes.clone()).unwrap_or_default().trim();
        let quoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
        quoted.map_or(cell.to_owned(), |inside| inside.trim().replace("\"\"", "\""))
    }
}
