//! The teacher's list of students: Canvas's gradebook export, Moodle's grading
//! worksheet, or a plain list.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::layout::{self, Columns};
use super::person::{Grade, Person};
use crate::error::{Error, Result};

const MOST_BYTES: u64 = 16 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    /// The file as it was, BOM and all.
    text: String,
    pub people: Vec<Person>,
}

impl Roster {
    pub fn read(path: &Path, columns: &Columns) -> Result<Self> {
        if fs_err::metadata(path)?.len() > MOST_BYTES {
            return Err(Error::file(path, format!("a roster may have {} MiB", MOST_BYTES >> 20)));
        }
        let bytes = fs_err::read(path)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err(Error::file(path, "this is not UTF-8 text; save it as \"CSV UTF-8\""));
        }
        let bom = if encoding_rs::Encoding::for_bom(&bytes).is_some() { "\u{feff}" } else { "" };
        let text = format!("{bom}{text}");
        let people =
            layout::people(&text, columns).map_err(|problem| Error::file(path, problem))?;
        Ok(Self { text, people })
    }

    /// Those whom a folder or zip called `name` may belong to.
    pub fn known_as(&self, name: &str) -> Vec<usize> {
        let name = name.trim().to_lowercase();
        self.matching(|person| person.aliases.contains(&name))
    }

    /// Those with a platform's `id`. A plain list without ids has only names to go by.
    pub fn with_id(&self, id: &str, name: &str) -> Vec<usize> {
        if self.people.iter().all(|person| person.id.is_empty()) {
            return self.known_as(name);
        }
        self.matching(|person| person.id == id)
    }

    /// A name that fits `person` and nobody else.
    pub fn sure_name_of<'a>(&self, person: &'a Person) -> &'a str {
        let mut names = [&person.name].into_iter().chain(&person.aliases);
        names.find(|name| self.known_as(name).len() == 1).unwrap_or(&person.name)
    }

    fn matching(&self, test: impl Fn(&Person) -> bool) -> Vec<usize> {
        (0..self.people.len()).filter(|&index| test(&self.people[index])).collect()
    }

    /// Whether it has cells for grades, which a plain list has not.
    pub fn takes_grades(&self) -> bool {
        self.people.iter().any(|person| person.grade.is_some())
    }

    /// The sheet, with what `grade_of` gives for each index into its people.
    pub fn filled(&self, grade_of: impl Fn(usize) -> Grade) -> String {
        let mut text = self.text.clone();
        // From the end, so that the earlier cells stay where they are.
        for (index, person) in self.people.iter().enumerate().rev() {
            let Some(cell) = person.grade.as_ref().filter(|cell| !cell.fixed) else { continue };
            match grade_of(index) {
                Grade::Score(score) => text.replace_range(cell.bytes.clone(), &cell.text(score)),
                Grade::Blank => text.replace_range(cell.bytes.clone(), ""),
                Grade::AsItWas => {}
            }
        }
        text
    }
}
